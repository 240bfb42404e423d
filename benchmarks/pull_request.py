"""A pull request that closes one task, in a fresh clone."""

import shutil
from pathlib import Path

from benchmarks import generate
from benchmarks.generate import add_git, git
from benchmarks.measure import Cost, measure

_TASK = generate.OPEN_TASK


def open_in(clone: Path) -> None:
    """On the task's branch: new code, a run, a PASS and the compiled files, under `policy: required`."""
    (clone / ".add-git.yaml").write_text("policy: required\n")
    _commit(clone, "Require the check")
    git(clone, "update-ref", "refs/remotes/origin/main", "HEAD")

    slug = generate.task_slug(_TASK)
    git(clone, "switch", "-q", "-c", f"task/{slug}")
    path, text = generate.source(_TASK * generate.PER_FOLDER, version=1)
    (clone / path).write_text(text)
    junit = clone.with_name("junit.xml")
    cases = "".join(f'<testcase name="{generate.test_name(_TASK, rule)}"/>' for rule in range(generate.RULES))
    write_report = ["sh", "-c", f"echo '<testsuite>{cases}</testsuite>' > \"$0\"", str(junit)]
    add_git(clone, "run", slug, "--junit", str(junit), "--", *write_report)
    add_git(clone, "gate", slug, "PASS")
    add_git(clone, "sync")
    _commit(clone, "Close the task")


def _commit(repo: Path, message: str) -> None:
    git(repo, "add", "--all")
    git(repo, "commit", "-q", "-m", message)


def verify_new(clone: Path) -> Cost:
    def remove_cache() -> None:
        shutil.rmtree(clone / ".git/add-git", ignore_errors=True)

    return measure(clone, "add-git", "verify", "--new", "--rev", "HEAD", before=remove_cache)
