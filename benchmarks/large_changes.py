"""Changes that are large in one way. Each is a base commit's files, then the files of the commits to be judged."""

from collections.abc import Callable, Iterable, Iterator

from add_git.bundle import seals
from add_git.bundle.node import Node
from benchmarks.generate import File, Files, bundle

SPEC = ".add/specs/domain.md"
_EMPTY_BLOB = "sha1:e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def _task(slug: str, scope: list[str], *, runs: int = 0, rules: int = 1, keys: Iterable[str] = ()) -> File:
    """A frozen task. One that has run is done."""
    head = ["---", "type: Task", f"title: {slug}", "goal: g", "depth: standard", *keys]
    head.append("status: done" if runs else "status: build")
    head += ["scope:", *(f'  - "{entry}"' for entry in scope)]
    body = ["---", "## CARD", "goal: g", "## RULES"]
    body += [f"- M{rule + 1} {slug} holds" for rule in range(rules)]
    body.append("## CHECKS")
    body += [f"- test_{rule} · covers: M{rule + 1} · it holds" for rule in range(rules)]

    direction, binding = seals.digests(Node("", "\n".join([*head, *body, ""])))
    acts = [f'freeze, direction: "{direction}", binding: "{binding}"']
    acts += [f"run, outcome: PASS, receipt: /tasks/{slug}.d/runs/{run + 1}.md" for run in range(runs)]
    if runs:
        acts.append(f"gate, outcome: PASS, receipt: /tasks/{slug}.d/runs/{runs}.md")
    stamps = [f"  - {{ by: ann, at: 2026-07-29, authority: process, act: {act} }}" for act in acts]
    return f".add/tasks/{slug}.md", "\n".join([*head, "verified:", *stamps, *body, ""])


def _receipt(slug: str, paths: list[str], *, run: int = 1, rules: int = 1) -> File:
    lines = ["---", "type: Run", "runtime: process", f"task: /tasks/{slug}.md", f"computation: pytest {run}"]
    lines += ["receipt:", "  kind: test-ids", "  exit: 0", "  passed:"]
    lines += [f"    - tests.t::test_{rule}" for rule in range(rules)]
    lines.append("  scope_digest:")
    lines += [f'    - {{ path: {path}, blob: "{_EMPTY_BLOB}" }}' for path in paths]
    return f".add/tasks/{slug}.d/runs/{run}.md", "\n".join([*lines, "---", ""])


def _base(*files: File) -> Files:
    return [*bundle(0, 0), *files]


def _finished(slug: str, scope: list[str], paths: list[str], rules: int = 1) -> list[File]:
    task = _task(slug, scope, runs=1, rules=rules)
    return [task, _receipt(slug, paths, rules=rules), *((path, "") for path in paths)]


def stamps(size: int) -> Iterator[Files]:
    receipts = [_receipt("t0", ["a.py"], run=run + 1) for run in range(size)]
    path, text = _task("t0", ["a.py"], runs=size // 2)
    ungated = [line for line in text.splitlines(keepends=True) if "act: gate" not in line]
    yield _base((path, "".join(ungated).replace("status: done", "status: build")), *receipts[: size // 2])
    yield [_task("t0", ["a.py"], runs=size), *receipts, ("a.py", "")]


def rules(size: int) -> Iterator[Files]:
    yield _base(_task("t0", ["a.py"], rules=size))
    yield _finished("t0", ["a.py"], ["a.py"], rules=size)


def unproven_rules(size: int) -> Iterator[Files]:
    yield _base(_task("t0", ["a.py"], rules=size))
    yield [*_finished("t0", ["a.py"], ["a.py"], rules=size), _receipt("t0", ["a.py"])]


def lessons(size: int) -> Iterator[Files]:
    """A task cites each of the base's lessons."""
    head = "---\ntype: Spec\ntitle: Domain\nlens: ddd\n---\n## DELTAS\n"
    lines = [f"- [DDD · D{number + 1} · open] lesson {number} (evidence: seen)\n" for number in range(size)]
    citations = [f"  - /specs/domain.md#D{number + 1}" for number in range(size // 2)]
    yield _base((SPEC, head + "".join(lines[: size // 2])), _task("t0", ["a.py"], keys=["needs:", *citations]))
    yield [(SPEC, head + "".join(lines))]


def scope_entries(size: int) -> Iterator[Files]:
    scope = [f"src/f{number}_*.py" for number in range(size)]
    yield _base(_task("t0", scope))
    yield _finished("t0", scope, [f"src/f{number}_a.py" for number in range(size)])


def files_in_scope(size: int) -> Iterator[Files]:
    yield _base(_task("t0", ["src/**/*.py"]))
    yield _finished("t0", ["src/**/*.py"], [f"src/f{number}.py" for number in range(size)])


def tasks(size: int) -> Iterator[Files]:
    yield _base(*(_task(f"t{number}", [f"src/f{number}.py"]) for number in range(size)))
    files = []
    for number in range(size):
        files += _finished(f"t{number}", [f"src/f{number}.py"], [f"src/f{number}.py"])
    yield files


def chained_tasks(size: int) -> Iterator[Files]:
    """Each waits for the one before it, and all have one scope."""
    yield _base(_task("t0", ["src"]))
    yield [_task(f"t{number + 1}", ["src"], keys=[f"depends_on: [/tasks/t{number}.md]"]) for number in range(size)]


def overlapping_tasks(size: int) -> Iterator[Files]:
    yield _base(_task("t0", ["src"]))
    yield [_task(f"t{number + 1}", ["src", f"lib/**/f{number}_*"]) for number in range(size)]


def commits(size: int) -> Iterator[Files]:
    """Each commit finishes a task."""
    yield _base(*(_task(f"t{number}", [f"src/f{number}.py"]) for number in range(size)))
    for number in range(size):
        yield _finished(f"t{number}", [f"src/f{number}.py"], [f"src/f{number}.py"])


# Each change, with the smaller of the two sizes at which it is measured.
CHANGES: dict[Callable[[int], Iterator[Files]], int] = {
    stamps: 1_000,
    rules: 1_000,
    unproven_rules: 1_000,
    lessons: 500,
    scope_entries: 500,
    files_in_scope: 2_000,
    tasks: 250,
    chained_tasks: 250,
    overlapping_tasks: 250,
    commits: 100,
}
