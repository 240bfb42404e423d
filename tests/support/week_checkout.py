"""A checkout in a simulated team. It answers each block with the printed cure, and with nothing else."""

import re
import shlex

from support.proved import REPORT, SMALL_RUNNER
from support.repo import Repo, steps_of

FIX = re.compile(r"^ *fix: (.*)", re.M)


class Fault(Exception):
    """What add-git did wrong. `kind` is a column of the simulation's table."""

    def __init__(self, kind, said):
        super().__init__(f"{kind}:\n{said}")
        self.kind = kind


def code_path(slug):
    return f"src/{slug}/code.py"


class Checkout(Repo):
    def __init__(self, path, figures, slug=""):
        super().__init__(path)
        self.figures = figures
        self.slug = slug
        self.records = figures.folder / slug

    def test_command(self):
        """It runs the real tests. It notes the folder of each run, and the task's code if the run was green."""
        script = [
            f"pwd >> {shlex.quote(f'{self.records}.runs')}",
            shlex.join(SMALL_RUNNER),
            f"cat {code_path(self.slug)} >> {shlex.quote(f'{self.records}.seen')}",
        ]
        return ["sh", "-c", " && ".join(script), REPORT]

    def tests_saw(self, code):
        return code in self.records.with_suffix(".seen").read_text()

    @property
    def runs(self):
        """The folder of each. Those of a proof and of a landing are in scratch copies."""
        return self.records.with_suffix(".runs").read_text().splitlines()

    def finish(self):
        self.require(self.add_git("finish", "--", *self.test_command()), "wrong blocks")

    def save(self, message, *, may_block=False):
        """Commit. If the hook rightly blocks that, follow its cure and commit again."""
        if not self.dirty:
            return
        attempt = self.commit(message, check=False)
        if attempt.code:
            self.answer(attempt.output, may_block)
            self.require(self.commit(message, check=False), "failed cures")

    def push(self, *args):
        self.require(self.git("push", "-q", "origin", *args, check=False), "wrong blocks")

    def require(self, result, kind):
        if result.code:
            raise Fault(kind, result.output)
        return result

    def answer(self, said, is_right):
        """Follow the first cure that follows an error."""
        if not is_right:
            raise Fault("wrong blocks", said)
        self.figures["blocks"] += 1
        error = max(said.find("error["), 0)
        fix = FIX.search(said, error)[1]
        blanks = {"<test command>": shlex.join(self.test_command()), "<name>": "ann", "<why>": "reverted"}
        first_way = fix.partition("; or ")[0].removeprefix("a person must run: ")
        for step in steps_of(first_way):
            for blank, value in blanks.items():
                step = step.replace(blank, value)
            self._follow(step, said)

    def _follow(self, step, said):
        program, *args = shlex.split(step)
        if program == "add-git":
            self.require(self.add_git(*args), "failed cures")
        elif program == "git" and args[0] == "merge":
            self.join(*args)
        elif program == "git":
            self.require(self.git(*args, check=False), "failed cures")
        else:
            raise Fault("failed cures", f"`{step}` is no command:\n{said}")

    def join(self, verb, *args):
        """Git stops at two new lines in the changelog. `resolve` must settle that with no help."""
        result = self.git(verb, *args, check=False)
        while result.code:
            if "CONFLICT" not in result.output:
                raise Fault("wrong blocks", result.output)
            self.figures["conflicts resolved"] += 1
            self.require(self.add_git("resolve"), "failed cures")
            result = self.git(verb, "--continue", check=False)
