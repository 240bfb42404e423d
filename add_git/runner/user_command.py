"""The command that follows `--`."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from add_git import shell
from add_git.code.finder import may_hold_tests
from add_git.errors import Failure
from add_git.git.snapshot import Snapshot
from add_git.runner.known_runners import Runner
from add_git.runner.process import Output

TESTS = "{tests}"
# `${tests}` is a variable of the shell.
_TESTS_IN_WORD = re.compile(r"(?<!\$)\{tests\}")


def require_usable_tests(words: Sequence[str]) -> None:
    """A file's name is never put into a longer word, where a shell could run it."""
    if any(word != TESTS and _TESTS_IN_WORD.search(word) for word in words):
        fix = f"""make it an argument of its own; for a script, as in sh -c 'pytest "$@"' sh {TESTS}"""
        raise Failure(f"{TESTS} stands for several files, so it cannot be part of a longer argument", fix)
    if TESTS not in words:
        return
    if words[0] == TESTS:
        raise Failure(f"{TESTS} stands for test files, and they are not run as programs", "put the runner before it")
    runner = Runner(words).taking_no_files
    if runner:
        raise Failure(f"{runner} does not select tests by their files", f"leave out {TESTS}")


def file_argument(root: str, path: str, cwd: str = ".") -> str:
    """A path of the worktree at `root`, for a runner that starts in `cwd`."""
    relative = os.path.relpath(os.path.join(root, path), os.path.realpath(cwd))
    # A runner would take such a name for an option, or for a file of options.
    if relative.startswith(("-", "@")):
        return os.path.join(".", relative)
    return relative


class Command(NamedTuple):
    words: Sequence[str]
    reports: Sequence[str]
    """What `--junit` named."""
    cwd: str = "."
    output: Output = Output.SHOWN

    def after(self, *verb: str) -> str:
        """The command line that runs it through a verb of add-git."""
        words = ["add-git", *verb]
        for path in self.reports:
            words += ["--junit", path]
        return shell.join([*words, "--", *self.words])

    @property
    def selects_tests(self) -> bool:
        return TESTS in self.words

    @property
    def runner(self) -> Runner:
        return Runner(self.words)

    def test_files(self, snapshot: Snapshot) -> list[str]:
        """Those that this runner can be given."""
        runner = self.runner
        return [path for path in sorted(snapshot.files("")) if may_hold_tests(path) and runner.can_run(path)]

    def with_tests(self, root: str, paths: Iterable[str]) -> "Command":
        """With these files of the worktree at `root` in the place of `{tests}`."""
        runner = self.runner
        files = [runner.argument(file_argument(root, path, self.cwd)) for path in paths]
        words: list[str] = []
        for word in self.words:
            if word == TESTS:
                words += files
            else:
                words.append(word)
        return self._replace(words=words)
