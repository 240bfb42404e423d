"""A checkout in a simulated team. It answers each block with the printed cure, and with nothing else."""

import re
import shlex

from support.repo import Repo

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
        """It passes on code that is built, and keeps a copy of the last such code. It counts all its runs.

        `land` also runs it on the base's code, and that run must not replace the copy.
        """
        code = code_path(self.slug)
        report = f"{self.records}.xml"
        script = [
            f"echo run >> {shlex.quote(f'{self.records}.runs')}",
            f"echo {shlex.quote(self._report('<failure/>'))} > {shlex.quote(report)}",
            f"grep -q built {code}",
            f"cp {code} {shlex.quote(f'{self.records}.seen')}",
            f"echo {shlex.quote(self._report(''))} > {shlex.quote(report)}",
        ]
        return ["sh", "-c", " && ".join(script), f"--junitxml={report}"]

    def _report(self, outcome):
        cases = "".join(
            f'<testcase classname="tests.test_{self.slug}" name="test_{self.slug}_{name}">{outcome}</testcase>'
            for name in ("rounds", "negative")
        )
        return f"<testsuite>{cases}</testsuite>"

    def tests_saw(self, code):
        return self.records.with_suffix(".seen").read_text() == code

    @property
    def runs(self):
        return len(self.records.with_suffix(".runs").read_text().split())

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
        for step in re.split(r" && |, then |; then ", first_way):
            for blank, value in blanks.items():
                step = step.replace(blank, value)
            self._follow(step, said)

    def _follow(self, step, said):
        if step == "commit":
            self.require(self.commit("Follow the cure", check=False), "failed cures")
            return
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
