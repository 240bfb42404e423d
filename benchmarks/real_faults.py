"""Gives `prove` the releases of real libraries, each as the change since the release before, and no bundle."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import releases
from benchmarks.releases import Release
from benchmarks.tables import print_table
from benchmarks.weakening import weaken

MAX_RUNS = 8
WEAKEN_ONE_IN = 4
SAMPLE_SIZE = 50
SEED = 1
LABELS = Path(__file__).with_name("fault_labels.json")

# It is add-git, and also says what its own process and its children have used when it starts on the faults, and at
# its end.
_TIMED = """
import atexit, os, resource, sys, time
from add_git.cli.main import main
from add_git.prove.fault_runs import FaultRuns

def tell():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    print("\\nused", time.monotonic(), time.process_time(), children.ru_utime + children.ru_stime, file=sys.stderr)

def report(*arguments, **options):
    tell()
    atexit.register(tell)
    return untimed(*arguments, **options)

untimed, FaultRuns.report = FaultRuns.report, report
sys.exit(main(sys.argv[1:]))
"""


class Proof(NamedTuple):
    exit: int
    findings: list[dict[str, Any]]
    faults: list[dict[str, Any]]
    runs: int
    seconds: float
    cpu: float
    """Of add-git and all that it started."""
    fault_seconds: float
    fault_own_cpu: float
    fault_cpu: float
    """These three are from when it starts on the faults."""
    is_red: bool
    """Whether the command fails without add-git."""
    stderr: str

    def those(self, *outcomes: str) -> list[dict[str, Any]]:
        return [fault for fault in self.faults if fault["outcome"] in outcomes]

    @property
    def tried(self) -> int:
        return len(self.those("noticed", "unnoticed", "unviable"))

    @property
    def places(self) -> set[tuple[str, int, str]]:
        """Of the findings that faults give, with their messages."""
        codes = ("fault_unnoticed", "code_untested")
        return {(each["path"], each["line"], each["message"]) for each in self.findings if each["code"] in codes}


def prove(repo: Path, environment: Mapping[str, str], command: Sequence[str], *options: str) -> Proof:
    words = [sys.executable, "-I", "-c", _TIMED, "prove", "--base=HEAD~", "--format=json", *options, "--", *command]
    start, cpu_before = time.monotonic(), cpu_of_children()
    done = subprocess.run(words, cwd=repo, env=environment, capture_output=True, text=True, errors="replace")
    seconds, cpu = time.monotonic() - start, cpu_of_children() - cpu_before

    used = [list(map(float, line.split()[1:])) for line in done.stderr.splitlines() if line.startswith("used ")]
    wall, own, children = (end - begin for begin, end in zip(*used or [[0.0] * 3] * 2, strict=True))
    document = json.loads(done.stdout or "{}")
    is_red = False
    if done.returncode:
        is_red = subprocess.run(command, cwd=repo, env=environment, capture_output=True).returncode != 0
    return Proof(
        exit=done.returncode,
        findings=document.get("findings", []),
        faults=document.get("faults", []),
        runs=document.get("runs", 0),
        seconds=seconds,
        cpu=cpu,
        fault_seconds=wall,
        fault_own_cpu=own,
        fault_cpu=own + children,
        is_red=is_red,
        stderr=done.stderr[-2000:],
    )


def cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def report(scratch: Path) -> None:
    every = list(releases.changing_source(scratch))
    honest = {release.name: proof_of(scratch, release, "honest") for release in every}
    _print_honest(every, honest)

    _print_weakened([(honest[each.name], proof_of(scratch, each, "weakened")) for each in to_weaken(every, honest)])
    _print_labels(sample(honest))


def to_weaken(every: list[Release], honest: Mapping[str, Proof]) -> list[Release]:
    """An even sample of each language. Weaker tests can miss only what the honest ones noticed."""
    noticing: dict[str, list[Release]] = {}
    for release in every:
        if honest[release.name].those("noticed"):
            noticing.setdefault(release.library.language, []).append(release)
    return [release for in_language in noticing.values() for release in in_language[::WEAKEN_ONE_IN]]


def proof_of(scratch: Path, release: Release, purpose: str) -> Proof:
    """PROOFS may name a folder that keeps each result, so that a run that was cut short can go on."""
    kept = Path(os.environ.get("PROOFS", scratch)) / f"{release.name}-{purpose}.json"
    if not kept.exists():
        library = release.library
        repo = releases.repository(scratch, release, purpose)
        if purpose == "weakened":
            weaken(repo, library)
        environment = releases.environment(scratch, library)
        proof = prove(repo, environment, library.command, f"--max-runs={MAX_RUNS}", "--jobs=1")
        kept.write_text(json.dumps(proof._asdict(), indent=1))
        outcomes = dict(Counter(fault["outcome"] for fault in proof.faults))
        print(kept.stem, f"exit {proof.exit}, {proof.runs} runs, {proof.cpu:.1f} s", outcomes, file=sys.stderr)
    return Proof(**json.loads(kept.read_text()))


def _print_honest(every: list[Release], proofs: dict[str, Proof]) -> None:
    groups: dict[str, list[Proof]] = {}
    for release in every:
        groups.setdefault(release.library.language, []).append(proofs[release.name])
    groups["All"] = list(proofs.values())
    counts: dict[str, Callable[[Proof], int]] = {
        "Releases whose own suite is red, left out below": lambda proof: proof.is_red,
        "Releases": lambda proof: not proof.is_red,
        "With an error or a crash": lambda proof: bool(proof.exit) and not proof.is_red,
        "With a fault that was tried": lambda proof: bool(proof.tried),
        "With an unnoticed fault": lambda proof: bool(proof.those("unnoticed")),
        "Faults noticed": lambda proof: len(proof.those("noticed")),
        "Faults unnoticed": lambda proof: len(proof.those("unnoticed")),
        "Faults that did not compile or load": lambda proof: len(proof.those("unviable")),
    }
    rows = [[name, *(str(sum(map(count, group))) for group in groups.values())] for name, count in counts.items()]
    rows.append(["add-git's own CPU for a fault, median", *map(_own_cpu, groups.values())])
    print_table(["", *groups], rows)


def _own_cpu(proofs: list[Proof]) -> str:
    each = [proof.fault_own_cpu / proof.tried for proof in proofs if proof.tried]
    return f"{statistics.median(each) * 1000:.0f} ms"


def _print_weakened(pairs: list[tuple[Proof, Proof]]) -> None:
    green = [(honest, weak) for honest, weak in pairs if not weak.is_red]
    figures = {
        "Weakened releases": len(pairs),
        "Whose suite is still green": len(green),
        "With a finding that the honest one lacks": sum(bool(weak.places - honest.places) for honest, weak in green),
        "Faults noticed, honest": sum(len(honest.those("noticed")) for honest, _ in green),
        "Faults noticed, weakened": sum(len(weak.those("noticed")) for _, weak in green),
    }
    print_table(["Figure", "Value"], [[name, str(value)] for name, value in figures.items()])


def sample(proofs: Mapping[str, Proof]) -> list[dict[str, Any]]:
    """The unnoticed faults that are read and labelled. A user is not shown those of a file that no test loads."""
    unnoticed = []
    for name, proof in sorted(proofs.items()):
        unloaded = {each["path"] for each in proof.findings if each["message"] == "no test loads this file"}
        faults = [fault for fault in proof.those("unnoticed") if fault["path"] not in unloaded]
        unnoticed += [{"release": name, **fault} for fault in faults]
    return random.Random(SEED).sample(unnoticed, min(SAMPLE_SIZE, len(unnoticed)))


def _print_labels(faults: list[dict[str, Any]]) -> None:
    """A change to the faults changes the sample, and its new faults must then be labelled."""
    labels = {(each["release"], each["place"]): each for each in json.loads(LABELS.read_text("utf-8"))["labels"]}
    places = [(fault["release"], f"{fault['path']}:{fault['line']}") for fault in faults]
    labelled = [labels[place] for place in places if place in labels]
    row = [len(faults), len(labelled), sum(each["is_gap"] for each in labelled)]
    print_table(["Unnoticed faults drawn", "Model-labelled", "Real gaps"], [list(map(str, row))])
