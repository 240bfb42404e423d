"""Large repositories, written straight into git's object store."""

import hashlib
import json
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from add_git.bundle import seals
from add_git.bundle.node import Node
from add_git.stores import adlc_files

File = tuple[str, str]
"""A path and its text."""
Files = Iterable[File]

SOURCES = 20_000
PER_FOLDER = 20
PER_MILESTONE = 50
RULES = 8
OPEN_TASK = 9
"""Of each ten tasks, the one whose number ends in this digit is not done."""

_RUNS = (1, 2)
_PROSE = "each order keeps its price and its tax apart until the till adds them and prints the slip"
_DAY = "2026-07-29"
_FIRST_COMMIT_TIME = 1785315600


def git(repo: Path, *args: str) -> None:
    subprocess.run(["git", *args], cwd=repo, check=True, stdout=subprocess.DEVNULL)


def add_git(repo: Path, *args: str) -> None:
    subprocess.run(["add-git", *args], cwd=repo, check=True, stdout=subprocess.DEVNULL)


def build(repo: Path, commits: Iterable[Files]) -> Path:
    """Make a repository in which each commit writes the given files."""
    repo.mkdir()
    git(repo, "init", "-q", "-b", "main")
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=repo, stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        for number, files in enumerate(commits):
            committer = f"bench <bench@example.invalid> {_FIRST_COMMIT_TIME + number} +0000"
            importer.stdin.write(f"commit refs/heads/main\ncommitter {committer}\ndata 5\nwork\n".encode())
            for path, text in files:
                importer.stdin.write(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n".encode())
    # A clone gets packs that `git repack` made, and fast-import's own are slower to read.
    git(repo, "repack", "-adfq")
    git(repo, "reset", "-q", "--hard")
    return repo


def source(number: int, version: int = 0) -> File:
    folder, file = divmod(number, PER_FOLDER)
    line = f'TEXT_{number} = "{_PROSE}"\n'
    return f"src/m{folder:04}/f{file:02}.py", line * (8 + version)


def task_slug(number: int) -> str:
    return f"t{number:05}"


def task_path(number: int) -> str:
    return f".add/tasks/{task_slug(number)}.md"


def task(number: int, folders: range, *, done: bool) -> Iterator[File]:
    """A task whose scope is these source folders, and its two receipts."""
    yield task_path(number), task_text(number, folders, done=done)
    digest = _scope_digest(folders)
    for run in _RUNS:
        yield f".add{_receipt_ref(number, run)}", _receipt(number, run, digest)


def task_text(number: int, folders: range, *, done: bool) -> str:
    """A sealed task of about 6 KB."""
    keys = _task_keys(number, folders, done=done)
    body = _task_body(number)
    direction, binding = seals.digests(Node("", "\n".join(["---", *keys, "---", body])))

    acts = [f'freeze, direction: "{direction}", binding: "{binding}"']
    for run in _RUNS:
        acts.append(f"run, outcome: PASS, receipt: {_receipt_ref(number, run)}")
    if done:
        acts.append(f"gate, outcome: PASS, receipt: {_receipt_ref(number, _RUNS[-1])}")
    stamps = [f"  - {{ by: ann, at: {_DAY}, authority: process, act: {act} }}" for act in acts]
    return "\n".join(["---", *keys, "verified:", *stamps, "---", body])


def _task_keys(number: int, folders: range, *, done: bool) -> list[str]:
    status = "done" if done else "build"
    keys = [
        "type: Task",
        f"title: Task {number}",
        f"goal: {_PROSE}",
        f"status: {status}",
        "depth: standard",
        f"milestone: {_milestone_ref(number)}",
    ]
    # Four tasks in five need the task before them.
    if number % 5 != 0:
        keys.append(f"needs: [ /tasks/{task_slug(number - 1)}.md#gives ]")
    keys.append(f"gives: [ price_{number}(order) ]")
    scope = ", ".join(f"src/m{folder:04}/**" for folder in folders)
    keys.append(f"scope: [ {scope} ]")
    return keys


def _task_body(number: int) -> str:
    sections = {
        "CARD": [f"goal: {_PROSE}"],
        "RULES": [f"- M{rule + 1} {_PROSE}" for rule in range(RULES)],
        "PLAN": [_PROSE] * 40,
        "CHECKS": [f"- {test_name(number, rule)} · covers: M{rule + 1} · {_PROSE}" for rule in range(RULES)],
        "EVIDENCE": [],
        "LESSONS": [],
    }
    lines = []
    for heading, content in sections.items():
        lines += [f"## {heading}", *content, ""]
    return "\n".join(lines)


def test_name(number: int, rule: int) -> str:
    return f"test_{number}_{rule}"


def _milestone_ref(task_number: int) -> str:
    return f"/milestones/m{task_number // PER_MILESTONE:03}.md"


def _receipt_ref(number: int, run: int) -> str:
    return f"/tasks/{task_slug(number)}.d/runs/{run}.md"


def _receipt(number: int, run: int, digest: list[str]) -> str:
    passed = [f"    - tests.t::{test_name(number, rule)}" for rule in range(RULES)]
    lines = [
        "---",
        "type: Run",
        "runtime: process",
        f"task: /tasks/{task_slug(number)}.md",
        'computation: "pytest -q"',
        "receipt:",
        "  kind: test-ids",
        "  exit: 0",
        f"  stdout: 'run {run}'",
        "  passed:",
        *passed,
        "  scope_digest:",
        *digest,
        "---",
        "",
    ]
    return "\n".join(lines)


def _scope_digest(folders: range) -> list[str]:
    rows = []
    for folder in folders:
        for file in range(PER_FOLDER):
            path, text = source(folder * PER_FOLDER + file)
            blob = hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()
            rows.append(f'    - {{ path: {path}, blob: "sha1:{blob}" }}')
    return rows


def _project(goal: str) -> File:
    return ".add/PROJECT.md", f"---\ntype: Project\ntitle: bench\ngoal: {goal}\n---\n"


def bundle(tasks: int, sources: int, *, all_open: bool = False) -> Iterator[File]:
    """Source files, and a bundle in which each task owns one folder of them."""
    for number in range(sources):
        yield source(number)
    yield ".add/.gitignore", "graph.json\n"
    yield ".add/index.md", '---\nabf_version: "1.3"\nname: bench\nsensitive_paths: []\n---\n'
    yield ".add/log.md", ""
    yield _project("be measured")
    for number in range(0, tasks, PER_MILESTONE):
        milestone = f"---\ntype: Milestone\ntitle: Wave {number}\ngoal: ship\nstatus: build\n---\n"
        yield f".add{_milestone_ref(number)}", milestone
    for number in range(tasks):
        folder = number % (sources // PER_FOLDER)
        is_open = all_open or number % 10 == OPEN_TASK
        yield from task(number, range(folder, folder + 1), done=not is_open)


def history(length: int, in_range: int, gates: int, sources: int) -> Iterator[Files]:
    """`length` commits. The last `in_range` are to be judged, and `gates` of those each bring a gated task."""
    yield bundle(100, sources)
    commits_per_gate = in_range // gates
    for number in range(1, length):
        commits_left = length - number
        is_in_range = commits_left <= in_range
        if is_in_range and commits_left % commits_per_gate == 0:
            # A task whose number is a multiple of five needs no other.
            yield task(100 + commits_left * 5, range(1), done=True)
            continue
        files = [source(sources - 1, version=number % 50)]
        # Every tenth commit before the range touches the bundle too.
        if not is_in_range and number % 10 == 0:
            files.append(_project(str(number)))
        yield files


def tickets(count: int, entries: int) -> Iterator[File]:
    """An ADLC store with this many tickets and ledger entries."""
    yield (
        f"{adlc_files.TICKETS}/{adlc_files.MARKER}",
        json.dumps({"format": adlc_files.FORMATS[adlc_files.TICKETS], "version": 1}),
    )
    for number in range(count):
        yield _ticket(number, count)
    yield adlc_files.LEDGER, _ledger(entries, count)


def _ticket(number: int, count: int) -> File:
    """The tickets form chains of five."""
    ticket_id = f"T{number}"
    edges = []
    ends_a_chain = number % 5 == 4 or number == count - 1
    if not ends_a_chain:
        edges.append({"to": f"T{number + 1}"})
    ticket = {
        "id": ticket_id,
        "title": _PROSE,
        "body": _PROSE * 10,
        "scope": [f"src/{number}/**"],
        "edges": edges,
        "rails": [f"test/{number}/**"],
    }
    return f"{adlc_files.TICKETS}/{adlc_files.shard(ticket_id)}", json.dumps(ticket, indent=2)


def _ledger(entries: int, ticket_count: int) -> str:
    lines = []
    previous_digest = None
    for seq in range(1, entries + 1):
        entry = {
            "seq": seq,
            "gate": "test",
            "ts": f"{_DAY}T09:00:00.000Z",
            "ticket": f"T{seq % ticket_count}",
            "data": {"ok": True},
            "files": {"a.js": adlc_files.digest(str(seq))},
            "prev": previous_digest,
        }
        line = json.dumps(entry)
        lines.append(f"{line}\n")
        previous_digest = adlc_files.digest(line)
    return "".join(lines)
