"""The released add-git, taken from this project's history, and a repository that it made."""

import json
import shutil
import subprocess
import sys

import pytest

from support.paths import PROJECT, TESTS
from support.repo import Repo

RELEASE = "bce70a8"

PROGRAM = """\
#!/bin/sh
unset PYTHONDONTWRITEBYTECODE
exec "{python}" -c '
import sys
sys.path[0] = sys.argv[1]
del sys.argv[:2]
from add_git.cli.main import run
sys.exit(run())
' "{source}" "$0" "$@"
"""

CONFIG = """\
severity:
  unknown_key: error
waivers:
  - code: unknown_key
    path: .add/tasks/gift.md
    reason: the shop's own key
"""

OWN_HOOK = "echo the team hook ran >&2"

# The release keeps no cache for a bundle with fewer nodes.
NODES_FOR_A_CACHE = 100


def extract_release(folder):
    """Put the released source into the folder, or skip the tests where the history does not hold it."""
    lookup = subprocess.run(["git", "cat-file", "-e", f"{RELEASE}^{{commit}}"], cwd=PROJECT, capture_output=True)
    if lookup.returncode != 0:
        pytest.skip(f"the release, commit {RELEASE}, is not in this history, as in a shallow clone or an sdist")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=PROJECT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)


def describe_cli(source):
    script = TESTS / "support" / "describe_cli.py"
    return json.loads(subprocess.check_output([sys.executable, script, source]))


def key_paths(value, path=""):
    """Every key of a JSON value, nested ones too, as in `.findings[].code`."""
    paths = {path}
    if isinstance(value, dict):
        for key, member in value.items():
            paths |= key_paths(member, f"{path}.{key}")
    if isinstance(value, list):
        for member in value:
            paths |= key_paths(member, f"{path}[]")
    return paths


def git_setup(repo):
    """The bytes of everything in .git that is not history or the state of a checkout."""
    git_dir = repo.path / ".git"
    paths = [git_dir / "config"]
    for pattern in ("hooks*", "hooks*/**/*", "info/*", "add-git*", "add-git*/**/*"):
        paths += git_dir.glob(pattern)
    return {str(path.relative_to(git_dir)): path.is_file() and path.read_bytes() for path in paths}


class Clone(Repo):
    """A repository in which add-git runs as a process, from the path that `install` recorded."""

    def __init__(self, path, program):
        super().__init__(path)
        self.program = program

    def add_git(self, *args, cwd="."):
        return self.sh(self.program, *args, check=False, cwd=cwd, input="")


class Shop:
    """A repository that the release made, with a done task, a task that needs it, an open task and an open lane."""

    def __init__(self, folder, source):
        self.source = source
        self.home = folder / "home"
        self.saved = folder / "saved"
        self.program = folder / "add-git"
        self.repo = Clone(self.home / "shop", self.program)
        self.lane = Clone(self.home / "ship", self.program)

        self._install_release()
        self._start_bundle()
        self.setup_before_install = git_setup(self.repo)
        self.repo.ok("install")
        self._finish_tasks()
        self._open_lane()
        # Git ignores graph.json, so the commit hook has not compiled it.
        self.repo.ok("sync")
        shutil.copytree(self.home, self.saved, symlinks=True)

    def with_release(self):
        self._restore()
        self._install_release()
        return self.repo

    def upgraded(self):
        """As after `pip install --upgrade`: the recorded path leads to today's code, and nothing else has changed."""
        self._restore()
        shutil.copy(shutil.which("add-git"), self.program)
        return self.repo

    def _restore(self):
        """Git records a lane's absolute path, so the copy goes back to where it was made."""
        shutil.rmtree(self.home)
        shutil.copytree(self.saved, self.home, symlinks=True)

    def _install_release(self):
        self.program.write_text(PROGRAM.format(python=sys.executable, source=self.source))
        self.program.chmod(0o755)

    def _start_bundle(self):
        repo = self.repo
        repo.path.mkdir(parents=True)
        repo.git("init", "-q")
        repo.script(".git/hooks/pre-commit", OWN_HOOK)
        repo.ok("init")
        repo.write(".add-git.yaml", CONFIG)
        repo.ok("new", "prompt", "review")
        for number in range(NODES_FOR_A_CACHE):
            repo.write(f".add/prompts/review-{number}.md", repo.read(".add/prompts/review.md"))
        repo.write("src/money.py", "CENT = 1\n")
        repo.ok("sync")
        repo.commit("Start the bundle")

    def _finish_tasks(self):
        repo = self.repo
        repo.task("price", rails="[ src/money.py ]")
        repo.freeze_run_gate("price")
        repo.task("tax", needs="[ /tasks/price.md#gives ]", rails="[ src/money.py ]")
        repo.freeze_run_gate("tax")
        repo.task("gift", colour="red", depends_on="[ /tasks/ship.md ]")
        repo.task("ship", rails="[ src/money.py ]")
        repo.ok("freeze", "ship")
        repo.ok("learn", "tdd", "Round once, at the end", "--evidence", "/tasks/price.md")
        repo.commit("Finish price and tax")

    def _open_lane(self):
        self.repo.ok("lane", "ship", "--path", self.lane.path)
        self.lane.append("src/ship/code.py", "FREE_ABOVE = 50\n")
        self.lane.ok("run", "ship", "--", *self.lane.test_command())
        self.lane.ok("gate", "ship", "PASS")
        self.lane.commit("Ship")
