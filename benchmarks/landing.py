"""How many processes `add-git land` starts to land one task on a trunk that has moved."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.generate import add_git, git
from benchmarks.tables import print_table

RUN_TESTS = ["--", "python", "-B", "-m", "unittest", "-q"]
CODE = "def {slug}(cents):\n    return cents // 10\n"
TESTS = """\
import unittest

from {slug} import {slug}


class Test(unittest.TestCase):
    def test_{slug}(self):
        self.assertEqual({slug}(200), 20)
"""


def report(scratch: Path) -> None:
    if not shutil.which("strace"):
        print("The processes were not counted, since strace is not installed.\n")
        return
    rows: list[list[str]] = []
    for work, command in {"`land`": [], "`land -- CMD`": RUN_TESTS}.items():
        repo = new_repository(scratch / f"processes-{len(rows)}")
        finish_task(repo, "price")
        (repo / "tax.py").write_text(CODE.format(slug="tax"))
        commit(repo)
        programs = _programs_started(repo, "add-git", "land", "price", *command)
        rows.append([work, str(len(programs)), str(programs.count("git"))])
    print_table(["A finished task", "Processes", "Of those, git"], rows)


def new_repository(folder: Path) -> Path:
    repo = folder / "shop"
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    # Git's own housekeeping after a commit or a merge is not add-git's doing.
    git(repo, "config", "maintenance.auto", "false")
    add_git(repo, "init")
    add_git(repo, "install")
    commit(repo)
    return repo


def finish_task(repo: Path, slug: str) -> None:
    lane = repo.with_name(slug)
    files = {f"{slug}.py": CODE, f"test_{slug}.py": TESTS}
    scope = [f"--scope={name}" for name in files]
    add_git(repo, "start", slug, "--path", str(lane), *scope, "--rule", f"it is a tenth => test_{slug}")
    for name, text in files.items():
        (lane / name).write_text(text.format(slug=slug))
    add_git(lane, "finish", *RUN_TESTS)


def commit(repo: Path) -> None:
    git(repo, "add", "--all")
    git(repo, "commit", "-q", "-m", "work")


def _programs_started(repo: Path, *command: str) -> list[str]:
    """The name of each program that starts: the command itself, its children, and theirs."""
    log = repo.with_name("strace.log")
    strace = ["strace", "--follow-forks", "--successful-only", "--trace=execve", f"--output={log}"]
    subprocess.run([*strace, *command], cwd=repo, check=True, stdout=subprocess.DEVNULL)

    programs = []
    for line in log.read_text().splitlines():
        if 'execve("' in line:
            path = line.split('"')[1]
            programs.append(Path(path).name)
    return programs
