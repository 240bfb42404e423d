"""How many processes `add-git land` starts to land one task on a trunk that has moved."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.generate import add_git, git
from benchmarks.tables import print_table

TASK = """\
---
type: Task
title: The {slug}
status: direction
scope: [ src/{slug} ]
gives: [ {slug}(order) returns cents ]
verified: []
---
## CARD
goal: work out the {slug}

## RULES
- M1 it rounds to a cent

## CHECKS
- test_rounds · covers: M1 · it rounds
"""

PASSING_REPORT = '<testsuite><testcase name="test_rounds"/></testsuite>'


def report(scratch: Path) -> None:
    if not shutil.which("strace"):
        print("The processes were not counted, since strace is not installed.\n")
        return
    with_tests = passing_run(scratch)

    repo, lane = _open_lane(scratch / "gated")
    add_git(lane, "run", "price", *with_tests)
    add_git(lane, "gate", "price", "PASS")
    commit(lane)
    without_command = _programs_started(repo, "add-git", "land", "price")

    repo, lane = _open_lane(scratch / "ungated")
    commit(lane)
    with_command = _programs_started(repo, "add-git", "land", "price", *with_tests)

    rows = [_row("`land`, a gated task", without_command), _row("`land -- CMD`, a task not yet run", with_command)]
    print_table(["Work", "Processes", "Of those, git"], rows)


def passing_run(scratch: Path) -> list[str]:
    """The options and the command of a run that only writes a green report."""
    junit = scratch / "junit.xml"
    return ["--junit", str(junit), "--", "sh", "-c", f"echo '{PASSING_REPORT}' > \"$0\"", str(junit)]


def _row(work: str, programs: list[str]) -> list[str]:
    return [work, str(len(programs)), str(programs.count("git"))]


def _open_lane(folder: Path) -> tuple[Path, Path]:
    """A checkout whose trunk has gained a task since the lane opened, and the lane, with work to commit."""
    repo = start(folder)
    write_task(repo, "price")
    add_git(repo, "freeze", "price")
    commit(repo)

    lane = folder / "lane"
    add_git(repo, "lane", "price", "--path", str(lane))
    (lane / "src/price/code.py").write_text("CENTS = 2\n")

    write_task(repo, "tax")
    commit(repo)
    return repo, lane


def start(folder: Path) -> Path:
    repo = folder / "shop"
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    # Git's own housekeeping after a commit or a merge is not add-git's doing.
    git(repo, "config", "maintenance.auto", "false")
    add_git(repo, "init")
    add_git(repo, "install")
    return repo


def write_task(repo: Path, slug: str) -> None:
    files = {f".add/tasks/{slug}.md": TASK.format(slug=slug), f"src/{slug}/code.py": "CENTS = 1\n"}
    for path, text in files.items():
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        (repo / path).write_text(text, encoding="utf-8")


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
