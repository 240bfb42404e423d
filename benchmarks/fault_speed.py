"""What the faults of `prove` cost: beside two mutation tools, with unrelated tests, and in add-git's own work."""

import json
import os
import signal
import sqlite3
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from add_git.source.faults import faults_of
from benchmarks import releases
from benchmarks.generate import git
from benchmarks.real_faults import Proof, cpu_of_children, prove
from benchmarks.releases import PYTEST, Release
from benchmarks.tables import print_table

CHANGES = 5
SMALL = range(3, 11)
"""The faults of a small change."""
MOST_SECONDS = 60
UNRELATED_FILES = (10, 100)
TESTS_IN_A_FILE = 20
ROUNDS = 2

COSMIC_RAY = """\
[cosmic-ray]
module-path = {paths}
timeout = 10.0
test-command = "python -m pytest -q -x"
distributor.name = "local"
filters.git-filter.branch = "HEAD~"
"""
COSMIC_RAY_STEPS = (
    "cosmic-ray init ray.toml ray.sqlite && cr-filter-git --config ray.toml ray.sqlite"
    " && cosmic-ray exec ray.toml ray.sqlite"
)
MUTMUT_FOUND_NO_TEST = 33
MUTMUT = """
[tool.mutmut]
source_paths = {roots}
only_mutate = {paths}
also_copy = {tests}
"""


class Timing(NamedTuple):
    seconds: float
    cpu: float
    faults: int
    was_stopped: bool = False

    def for_each_fault(self) -> "Timing":
        return Timing(self.seconds / self.faults, self.cpu / self.faults, 1)

    def __str__(self) -> str:
        if self.was_stopped:
            return f"stopped at {self.seconds:.0f} s, {self.faults}"
        return f"{self.seconds:.1f} s ({self.cpu:.1f}), {self.faults}"


def report_peers(scratch: Path) -> None:
    rows = []
    ratios: dict[str, list[tuple[float, float]]] = defaultdict(list)
    tools = [_add_git, _mutmut, _cosmic_ray]
    for release in _small_changes(scratch):
        # Each tool is first in its turn.
        tools = [*tools[1:], tools[0]]
        timings = {tool: tool(scratch, release) for tool in tools}
        ours, *peers = timings[_add_git], timings[_mutmut], timings[_cosmic_ray]
        working = [peer for peer in peers if peer.faults]
        ratios["The faster peer"].append(_over_the_fastest(ours, peers))
        ratios["The faster peer that tried a fault"].append(_over_the_fastest(ours, working))
        each = [peer.for_each_fault() for peer in working]
        ratios["The faster peer, for each fault tried"].append(_over_the_fastest(ours.for_each_fault(), each))
        rows.append([release.name, *map(str, [ours, *peers])])
        print(rows[-1], file=sys.stderr)
    print_table(["Wall time (CPU), faults", "add-git", "mutmut", "cosmic-ray"], rows)
    medians = [
        [name, *(f"{statistics.median(column):.2f}" for column in zip(*pairs, strict=True))]
        for name, pairs in ratios.items()
    ]
    print_table(["add-git, at the median, over", "Wall time", "CPU"], medians)


def _over_the_fastest(ours: Timing, peers: list[Timing]) -> tuple[float, float]:
    fastest = min(peers, key=lambda peer: peer.seconds)
    return ours.seconds / fastest.seconds, ours.cpu / fastest.cpu


def _small_changes(scratch: Path) -> list[Release]:
    """They are evenly spaced among the small Python releases that change a function and a test."""
    small = []
    for release in releases.changing_source(scratch, "Python"):
        change = _change(scratch, release)
        changes_tests = _changed_files(scratch, release, release.library.tests)
        if change.faults in SMALL and change.functions and changes_tests:
            small.append(release)
    return [small[number * len(small) // CHANGES] for number in range(CHANGES)]


class _Change(NamedTuple):
    paths: list[str]
    functions: set[tuple[str, str]]
    """Each with its file."""
    faults: int


def _change(scratch: Path, release: Release) -> _Change:
    changed = _changed_files(scratch, release, release.library.source)
    faults = []
    for path, (before, after) in changed.items():
        found = faults_of(path, before, after)
        faults += [*found.emptied, *found.in_lines]
    functions = {(fault.path, fault.function) for fault in faults if fault.function}
    return _Change(sorted({fault.path for fault in faults}), functions, len(faults))


def _changed_files(scratch: Path, release: Release, globs: str) -> dict[str, tuple[bytes, bytes]]:
    old, new = (releases.unpacked(scratch, release.library, each) for each in (release.earlier, release.version))
    earlier = {path.relative_to(old): path.read_bytes() for path in releases.files(old, globs)}
    later = {path.relative_to(new): path.read_bytes() for path in releases.files(new, globs)}
    return {str(path): (earlier.get(path, b""), data) for path, data in later.items() if data != earlier.get(path)}


def _add_git(scratch: Path, release: Release) -> Timing:
    repo = releases.repository(scratch, release, "add-git")
    proof = _passing(prove(repo, releases.environment(scratch, release.library), PYTEST))
    return Timing(proof.seconds, proof.cpu, proof.tried)


def _passing(proof: Proof) -> Proof:
    if proof.exit:
        raise SystemExit(f"prove failed:\n{proof.stderr}")
    return proof


def _mutmut(scratch: Path, release: Release) -> Timing:
    repo = releases.repository(scratch, release, "mutmut")
    change = _change(scratch, release)
    roots = sorted({Path(path).parts[0] for path in change.paths})
    tests = [path.name for path in [*repo.glob("test_*.py"), *repo.glob("README*"), *repo.glob("LICENSE*")]]
    with (repo / "pyproject.toml").open("a") as settings:
        settings.write(MUTMUT.format(roots=roots, paths=change.paths, tests=tests))
    names = sorted({_mutmut_name(repo / path, path, function) for path, function in change.functions})
    timing = _timed(repo, releases.environment(scratch, release.library), "mutmut", "run", *names)
    results = [json.loads(path.read_text())["exit_code_by_key"] for path in repo.glob("mutants/**/*.meta")]
    tried = [code for codes in results for code in codes.values() if code not in (None, MUTMUT_FOUND_NO_TEST)]
    return timing._replace(faults=len(tried))


def _mutmut_name(file: Path, path: str, function: str) -> str:
    """mutmut takes a nested function as a part of the outer one."""
    module = path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    outer, *inner = function.split(".")
    if f"\nclass {outer}" in file.read_text():
        return f"{module}.xǁ{outer}ǁ{inner[0]}__mutmut_*"
    return f"{module}.x_{outer}__mutmut_*"


def _cosmic_ray(scratch: Path, release: Release) -> Timing:
    repo = releases.repository(scratch, release, "cosmic-ray")
    (repo / "ray.toml").write_text(COSMIC_RAY.format(paths=_change(scratch, release).paths))
    timing = _timed(repo, releases.environment(scratch, release.library), "sh", "-c", COSMIC_RAY_STEPS)
    with closing(sqlite3.connect(repo / "ray.sqlite")) as database:
        [[tried]] = database.execute("SELECT count(*) FROM work_results WHERE worker_outcome != 'SKIPPED'")
    return timing._replace(faults=tried)


def _timed(repo: Path, environment: Mapping[str, str], *command: str) -> Timing:
    """A peer that is stopped counts as if it had finished then."""
    log = repo.with_name(f"{repo.name}.log")
    start, cpu_before = time.monotonic(), cpu_of_children()
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=repo, env=environment, stdout=output, stderr=output, process_group=0)
        try:
            if process.wait(MOST_SECONDS):
                raise SystemExit(f"{command[0]} failed in {repo}:\n{log.read_text()[-2000:]}")
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
    was_stopped = process.wait() != 0
    return Timing(time.monotonic() - start, cpu_of_children() - cpu_before, 0, was_stopped)


def report_unrelated_tests(scratch: Path) -> None:
    release = _small_changes(scratch)[0]
    environment = releases.environment(scratch, release.library)
    proofs: dict[int, list[Proof]] = {files: [] for files in UNRELATED_FILES}
    for turn in range(ROUNDS):
        for files in UNRELATED_FILES:
            # Each run has a new repository, so that it finds no earlier result.
            repo = releases.repository(scratch, release, f"unrelated-{files}-{turn}")
            _add_unrelated_tests(repo, files)
            proofs[files].append(_passing(prove(repo, environment, PYTEST, "--jobs=1")))

    rows = []
    for files, each in proofs.items():
        seconds = statistics.median(proof.fault_seconds for proof in each)
        cpu = statistics.median(proof.fault_cpu for proof in each)
        whole = statistics.median(proof.cpu for proof in each)
        rows.append(
            [f"{files * TESTS_IN_A_FILE:,}", str(each[0].tried), *(f"{s:.1f} s" for s in (seconds, cpu, whole))]
        )
    print_table([f"Unrelated tests in {release.name}", "Faults", "Their wall time", "Their CPU", "All CPU"], rows)


def _add_unrelated_tests(repo: Path, files: int) -> None:
    """Both commits get them, each file with a module of its own."""
    git(repo, "tag", "release")
    git(repo, "reset", "--quiet", "--hard", "HEAD~")
    for number in range(files):
        tests = [f"def test_{each}():\n    assert double({each}) == {2 * each}\n" for each in range(TESTS_IN_A_FILE)]
        (repo / f"src/other_{number}.py").write_text("def double(number):\n    return 2 * number\n")
        (repo / f"tests/test_other_{number}.py").write_text("\n".join([f"from other_{number} import double", *tests]))
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--message", "Add unrelated tests")
    git(repo, "cherry-pick", "release")


def report_overhead(scratch: Path) -> None:
    """The test command only compares a file, so nearly all the cost is that of add-git and its helper processes."""
    release = next(each for each in releases.changing_source(scratch, "Python") if each.library.name == "parse")
    repo = releases.repository(scratch, release, "overhead")
    git(repo, "rm", "--quiet", "parse.py")
    git(repo, "commit", "--quiet", "--message", "Remove the code")
    git(repo, "revert", "--no-edit", "HEAD")
    original = releases.unpacked(scratch, release.library, release.version) / "parse.py"
    proof = _passing(prove(repo, os.environ, ["cmp", "parse.py", str(original)], "--jobs=1"))
    costs = (f"{cpu / proof.tried * 1000:.0f} ms" for cpu in (proof.fault_own_cpu, proof.fault_cpu, proof.cpu))
    headings = ["Faults", "add-git's process, for each", "With its children", "With its start too"]
    print_table(headings, [[str(proof.tried), *costs]])
