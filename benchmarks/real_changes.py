"""Replays the releases of a real project through `prove`, each as a task whose checks are its changed tests."""

import ast
import json
import os
import shutil
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from benchmarks import releases
from benchmarks.generate import git
from benchmarks.releases import CACHETOOLS
from benchmarks.tables import print_table

INDEX = '---\nabf_version: "1.3"\nname: replay\n---\n'
TASK = """\
---
type: Task
title: A release
status: build
scope: [ src, tests ]
---
## RULES
<must>
{rules}</must>

## CHECKS
{checks}"""

# It runs pytest, and keeps the run's CPU time in a file. A run that hangs is killed, so it cannot wait for its end.
PYTEST = """
import os, signal, sys, pytest
log = os.open(f"{os.environ['LOGS']}/{os.getpid()}.seconds", os.O_CREAT | os.O_WRONLY)
def record(*_):
    os.pwrite(log, b"%12.3f" % sum(os.times()[:4]), 0)
record()
signal.signal(signal.SIGPROF, record)
signal.setitimer(signal.ITIMER_PROF, 0.05, 0.05)
code = pytest.main(["-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *sys.argv[1:]])
record()
os._exit(code)
"""
# Without THREADING_TESTS the project skips some tests, and a skipped check is refuted.
ENVIRONMENT = {"THREADING_TESTS": "1", "PYTHONPATH": "src", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


class Replayed(NamedTuple):
    checks: int
    errors: list[str]
    warnings: list[str]
    has_noticed: bool
    passes_on_earlier_code: bool
    """As pytest alone says."""
    old_tests: dict[str, int]
    """How many of those that fail on the new code had each fate."""
    runs_of_checks: int
    own_seconds_a_run: float


def report(scratch: Path) -> None:
    replayed = []
    old = releases.unpacked(scratch, CACHETOOLS, CACHETOOLS.versions[0])
    for version in CACHETOOLS.versions[1:]:
        new = releases.unpacked(scratch, CACHETOOLS, version)
        checks = _changed_tests(old, new)
        if checks:
            replayed.append(_prove(_repository(scratch / version, old, new, checks), old, checks))
            print(version, replayed[-1], file=sys.stderr, flush=True)
        old = new
    _print_summary(replayed)


def _changed_tests(old: Path, new: Path) -> dict[str, list[str]]:
    """By file. They are found without add-git's own reader."""
    before = {text for path in old.glob("tests/*.py") for _, text in _tests(path)}
    changed = {}
    for path in sorted(new.glob("tests/*.py")):
        names = sorted({name for name, text in _tests(path) if text not in before})
        if names:
            changed[path.name] = names
    return changed


def _tests(path: Path) -> list[tuple[str, str]]:
    owners = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Module | ast.ClassDef)]
    functions = [node for owner in owners for node in owner.body if isinstance(node, ast.FunctionDef)]
    return [(function.name, ast.dump(function)) for function in functions if function.name.startswith("test")]


def _repository(folder: Path, old: Path, new: Path, checks: dict[str, list[str]]) -> Path:
    repo = folder / "project"
    (repo / ".add/tasks").mkdir(parents=True)
    (repo / ".add/index.md").write_text(INDEX)
    (repo / ".gitignore").write_text("__pycache__/\n*.egg-info/\nreport.xml\n")
    git(repo, "init", "--quiet")
    _commit(repo, old)
    (repo / ".add/tasks/release.md").write_text(_task(checks))
    _commit(repo, new)
    return repo


def _commit(repo: Path, release: Path) -> None:
    for name in ("src", "tests"):
        shutil.rmtree(repo / name, ignore_errors=True)
        shutil.copytree(release / name, repo / name, copy_function=shutil.copy)
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--message", release.name)


def _task(checks: dict[str, list[str]]) -> str:
    """It has one rule for each test file."""
    rule_lines = ""
    check_lines = ""
    for number, (file, names) in enumerate(checks.items(), 1):
        rule_lines += f"- M{number} what {file} tests\n"
        check_lines += "".join(f"- {name} · covers: M{number} · it holds\n" for name in names)
    return TASK.format(rules=rule_lines, checks=check_lines)


def _passes_on(old: Path, repo: Path, checks: dict[str, list[str]]) -> bool:
    """Whether the changed tests pass on the earlier release's code."""
    names = {name for in_file in checks.values() for name in in_file}
    report = repo.parent / "earlier.xml"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "-k",
        " or ".join(names),
        f"--junitxml={report}",
    ]
    environment = os.environ | ENVIRONMENT | {"PYTHONPATH": str(old / "src")}
    try:
        subprocess.run(
            [*command, "--continue-on-collection-errors"], cwd=repo, env=environment, capture_output=True, timeout=60
        )
    except subprocess.TimeoutExpired:
        return False
    cases = [case for case in ElementTree.parse(report).iter("testcase") if case.get("name") in names]
    return {case.get("name") for case in cases} == names and not any(map(len, cases))


def _prove(repo: Path, old: Path, checks: dict[str, list[str]]) -> Replayed:
    command = [sys.executable, "-c", PYTEST, "{tests}", "--junitxml=report.xml"]
    # The faults in lines have a benchmark of their own, and do not change the verdict on a task.
    words = ["add-git", "prove", "release", "--base=HEAD~", "--max-time=0", "--format=json", "--", *command]
    start = _seconds_of_children()
    environment = os.environ | ENVIRONMENT | {"LOGS": str(repo.parent)}
    done = subprocess.run(words, cwd=repo, env=environment, capture_output=True, text=True)
    seconds = _seconds_of_children() - start
    if done.returncode not in (0, 1):
        raise SystemExit(f"prove could not judge {repo}:\n{done.stderr[-2000:]}")

    proof = json.loads(done.stdout)
    for each in proof["findings"]:
        if each["code"] == "test_lost":
            print(each["message"], file=sys.stderr)
    test_seconds = sum(float(log.read_text()) for log in repo.parent.glob("*.seconds"))
    return Replayed(
        checks=sum(map(len, checks.values())),
        errors=[each["code"] for each in proof["findings"] if each["severity"] == "error"],
        warnings=[each["code"] for each in proof["findings"] if each["severity"] == "warn"],
        has_noticed=any(row["noticed"] for row in proof["rules"]),
        passes_on_earlier_code=_passes_on(old, repo, checks),
        old_tests=dict(Counter(each["fate"] for each in proof["old_tests"])),
        runs_of_checks=proof["runs"] - 1,
        own_seconds_a_run=round((seconds - test_seconds) / proof["runs"], 2),
    )


def _seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _print_summary(replayed: list[Replayed]) -> None:
    runs = [each.runs_of_checks for each in replayed]
    own = [each.own_seconds_a_run for each in replayed]
    never_red = [each for each in replayed if "checks_never_red" in each.errors]
    figures = {
        "Tasks": len(replayed),
        "Checks": sum(each.checks for each in replayed),
        "Tasks with an error": sum(bool(each.errors) for each in replayed),
        "Tasks with a warning": sum(bool(each.warnings) for each in replayed),
        "Tasks in which a check noticed a sabotage": sum(each.has_noticed for each in replayed),
        "Tasks with `checks_never_red`": len(never_red),
        "Of those, tasks whose checks pass on the earlier code": sum(each.passes_on_earlier_code for each in never_red),
        "Tasks whose checks pass on the earlier code": sum(each.passes_on_earlier_code for each in replayed),
        "Tasks with `test_lost`": sum("test_lost" in each.warnings for each in replayed),
        "Runs after the first: median, most": f"{statistics.median(runs):g}, {max(runs)}",
        "add-git's own CPU for each run: median, most": f"{statistics.median(own):.2f} s, {max(own):.2f} s",
    }
    print_table(["Figure", "Value"], [[name, str(value)] for name, value in figures.items()])
    print(dict(Counter(code for each in replayed for code in [*each.errors, *each.warnings])))
