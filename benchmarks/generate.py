"""Large repositories, written straight into git's object store."""

import hashlib
import json
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from add_git.bundle import seals
from add_git.bundle.node import Node
from add_git.work.adlc import names

Files = Iterable[tuple[str, str]]

PER_FOLDER, PER_MILESTONE, RULES = 20, 50, 8
_PROSE = "each order keeps its price and its tax apart until the till adds them and prints the slip"
_DAY = "2026-07-29"


def git(repo: Path, *args: str) -> None:
    subprocess.run(["git", *args], cwd=repo, check=True, stdout=subprocess.DEVNULL)


def build(repo: Path, commits: Iterable[Files]) -> Path:
    repo.mkdir()
    git(repo, "init", "-q", "-b", "main")
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=repo, stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        for number, files in enumerate(commits):
            header = f"commit refs/heads/main\ncommitter bench <bench@example.invalid> {1785315600 + number} +0000\n"
            importer.stdin.write(f"{header}data 5\nwork\n".encode())
            for path, text in files:
                importer.stdin.write(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n".encode())
    # A clone gets packs that `git repack` made, and fast-import's own are slower to read.
    git(repo, "repack", "-adfq")
    git(repo, "reset", "-q", "--hard")
    return repo


def source(number: int, version: int = 0) -> tuple[str, str]:
    return f"src/m{number // PER_FOLDER:04}/f{number % PER_FOLDER:02}.py", f'TEXT_{number} = "{_PROSE}"\n' * (
        8 + version
    )


def task(number: int, folders: range, *, done: bool) -> Iterator[tuple[str, str]]:
    """About 6 KB, sealed, with two receipts. Four in five need the task before."""
    slug, tests = f"t{number:05}", [f"test_{number}_{rule}" for rule in range(RULES)]
    body = "\n".join(
        [
            *("## CARD", f"goal: {_PROSE}", "", "## RULES", *(f"- M{rule + 1} {_PROSE}" for rule in range(RULES))),
            *("", "## PLAN", *[_PROSE] * 40, "", "## CHECKS"),
            *(f"- {test} · covers: M{rule + 1} · {_PROSE}" for rule, test in enumerate(tests)),
            *("", "## EVIDENCE", "", "## LESSONS", ""),
        ]
    )
    head = [
        *("---", "type: Task", f"title: Task {number}", f"goal: {_PROSE}", f"status: {'done' if done else 'build'}"),
        *("depth: standard", f"milestone: /milestones/m{number // PER_MILESTONE:03}.md"),
        *[f"needs: [ /tasks/t{number - 1:05}.md#gives ]"] * bool(number % 5),
        f"gives: [ price_{number}(order) ]",
        f"scope: [ {', '.join(f'src/m{folder:04}/**' for folder in folders)} ]",
    ]
    draft = Node("", "\n".join([*head, "---", body]))
    cited = [f"outcome: PASS, receipt: /tasks/{slug}.d/runs/{run}.md" for run in (1, 2)]
    acts = ['freeze, direction: "{}", binding: "{}"'.format(*seals.digests(draft))]
    acts += [f"run, {each}" for each in cited] + [f"gate, {cited[-1]}"] * done
    stamps = (f"  - {{ by: ann, at: {_DAY}, authority: process, act: {act} }}" for act in acts)
    yield f".add/tasks/{slug}.md", "\n".join([*head, "verified:", *stamps, "---", body])
    files = (source(folder * PER_FOLDER + file) for folder in folders for file in range(PER_FOLDER))
    digest = [f'    - {{ path: {path}, blob: "sha1:{_blob(text)}" }}' for path, text in files]
    for run in (1, 2):
        lines = ["---", "type: Run", "runtime: process", f"task: /tasks/{slug}.md", 'computation: "pytest -q"']
        lines += ["receipt:", "  kind: test-ids", "  exit: 0", f"  stdout: 'run {run}'", "  passed:"]
        lines += [*(f"    - tests.t::{test}" for test in tests), "  scope_digest:", *digest, "---", ""]
        yield f".add/tasks/{slug}.d/runs/{run}.md", "\n".join(lines)


def _blob(text: str) -> str:
    return hashlib.sha1(f"blob {len(text)}\0{text}".encode()).hexdigest()


def bundle(tasks: int, sources: int, *, all_open: bool = False) -> Iterator[tuple[str, str]]:
    yield from map(source, range(sources))
    yield ".add/.gitignore", "graph.json\n"
    yield ".add/index.md", '---\nabf_version: "1.3"\nname: bench\nsensitive_paths: []\n---\n'
    yield ".add/log.md", ""
    yield ".add/PROJECT.md", "---\ntype: Project\ntitle: bench\ngoal: be measured\n---\n"
    for number in range(0, tasks, PER_MILESTONE):
        front = f"type: Milestone\ntitle: Wave {number}\ngoal: ship\nstatus: build"
        yield f".add/milestones/m{number // PER_MILESTONE:03}.md", f"---\n{front}\n---\n"
    for number in range(tasks):
        folder = number % (sources // PER_FOLDER)
        yield from task(number, range(folder, folder + 1), done=number % 10 != 9 and not all_open)


def history(length: int, in_range: int, gates: int, sources: int) -> Iterator[Files]:
    """`length` commits. The last `in_range` are to be judged, and `gates` of those each bring a gated task."""
    yield bundle(100, sources)
    for number in range(1, length):
        left = length - number
        if left <= in_range and left % (in_range // gates) == 0:
            yield task(100 + left * 5, range(1), done=True)
        else:
            # Every tenth commit before the range touches the bundle too.
            note = [(".add/PROJECT.md", f"---\ntype: Project\ntitle: bench\ngoal: {number}\n---\n")]
            yield [source(sources - 1, number % 50), *note * (left > in_range and number % 10 == 0)]


def tickets(count: int, entries: int) -> Iterator[tuple[str, str]]:
    yield f"{names.TICKETS}/{names.MARKER}", json.dumps({"format": names.FORMATS[names.TICKETS], "version": 1})
    for number in range(count):
        edges = [{"to": f"T{number + 1}"}] * (number % 5 < 4 and number + 1 < count)
        ticket = {
            "id": f"T{number}",
            "title": _PROSE,
            "body": _PROSE * 10,
            "scope": [f"src/{number}/**"],
            "edges": edges,
        }
        yield (
            f"{names.TICKETS}/{names.shard(f'T{number}')}",
            json.dumps(ticket | {"rails": [f"test/{number}/**"]}, indent=2),
        )
    lines, prev = [], None
    for seq in range(1, entries + 1):
        entry = {"seq": seq, "gate": "test", "ts": f"{_DAY}T09:00:00.000Z", "ticket": f"T{seq % count}"}
        lines.append(
            json.dumps(entry | {"data": {"ok": True}, "files": {"a.js": names.digest(str(seq))}, "prev": prev})
        )
        prev = names.digest(lines[-1])
    yield names.LEDGER, "".join(f"{line}\n" for line in lines)
