"""Prints the tables of docs/performance.md, and draws its plot. Arguments choose among sizes, history and others."""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import generate, plot
from benchmarks.generate import git
from benchmarks.measure import Cost, measure

SIZES, SOURCES = (100, 1_000, 10_000), 20_000
PROJECT = Path(__file__).parent.parent
TASK, HOOK = ".add/tasks/t00009.md", ("sh", ".git/hooks/pre-commit")


def pygit2(folder: Path) -> Cost:
    return measure(folder, sys.executable, "-c", "import pygit2")


def doctor(repo: Path) -> Cost:
    engine = importlib.util.find_spec("add_method")
    assert engine and engine.origin
    return measure(repo, sys.executable, str(Path(engine.origin).parent / "_bundled/tooling/cli.py"), "doctor")


def adopted(repo: Path) -> Path:
    for command in ("install", "sync"):
        subprocess.run(["add-git", command], cwd=repo, check=True, stdout=subprocess.DEVNULL)
    git(repo, "add", "--all")
    git(repo, "commit", "-q", "--no-verify", "-m", "Adopt add-git")
    return repo


def hook(repo: Path, path: str, old: str, new: str, *, cold: bool = False) -> Cost:
    def stage() -> None:
        git(repo, "checkout", "-q", "HEAD", "--", path, ".add/index.md", ".add/log.md")
        (repo / path).write_text((repo / path).read_text().replace(old, new, 1))
        git(repo, "add", path)
        if cold:
            shutil.rmtree(repo / ".git/add-git", ignore_errors=True)

    cost = measure(repo, *HOOK, before=stage)
    git(repo, "reset", "-q", "--hard")
    return cost


def table(heads: list[str], rows: dict[str, list[str]]) -> None:
    lines = [heads, ["---"] * len(heads), *([name, *cells] for name, cells in rows.items())]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)


def cell(cost: Cost, beside: Cost | None = None) -> str:
    return f"{cost.ms:,.0f} ms" + (f" ({cost.ms / beside.ms:.2f}×)" if beside else "") + f", {cost.mb:.0f} MB"


def sizes(scratch: Path) -> None:
    stamp = "\n  - { by: ann, at: 2026-08-01, act: replan }\n---\n"
    besides = {
        "`import pygit2`": "",
        "The engine's `doctor`": "",
        "pre-commit, a source file, beside the import": "`import pygit2`",
        "pre-commit, a task retitled, beside `doctor`": "The engine's `doctor`",
        "pre-commit, a task stamped, beside `doctor`": "The engine's `doctor`",
        "The same with no cache": "The engine's `doctor`",
        "`verify` in a fresh clone, beside `doctor`": "The engine's `doctor`",
        "`verify --rev HEAD` there": "The engine's `doctor`",
    }
    costs: dict[str, list[Cost]] = {name: [] for name in besides}
    for size in SIZES:
        repo = adopted(generate.build(scratch / f"tasks-{size}", [generate.bundle(size, SOURCES)]))
        git(scratch, "clone", "-q", str(repo), f"clone-{size}")
        column = [
            pygit2(repo),
            doctor(repo),
            hook(repo, generate.source(0)[0], "TEXT", "WORDS"),
            hook(repo, TASK, "title: Task", "title: Job"),
            hook(repo, TASK, "\n---\n", stamp),
            hook(repo, TASK, "\n---\n", stamp, cold=True),
            measure(scratch / f"clone-{size}", "add-git", "verify"),
            measure(scratch / f"clone-{size}", "add-git", "verify", "--rev", "HEAD"),
        ]
        for name, cost in zip(costs, column, strict=True):
            costs[name].append(cost)
    rows = {
        name: [cell(cost, costs[other][at] if other else None) for at, cost in enumerate(costs[name])]
        for name, other in besides.items()
    }
    table(["Work", *(f"{size:,} tasks" for size in SIZES)], rows)
    ms = [[cost.ms for cost in row] for row in costs.values()]
    lines = {
        "the engine's doctor": ms[1],
        "verify": ms[6],
        "pre-commit, a task": ms[4],
        "pre-commit, a source file": ms[2],
    }
    (PROJECT / "docs/performance.svg").write_text(plot.svg(SIZES, lines))


def history(scratch: Path) -> None:
    rows = {}
    shapes = [
        (1_000, 100, 10, 2_000),
        (10_000, 100, 10, 2_000),
        (1_000, 100, 10, 20_000),
        (10_000, 1_000, 10, 2_000),
        (10_000, 1_000, 100, 2_000),
    ]
    for shape in shapes:
        repo = generate.build(scratch / "history-{}-{}-{}-{}".format(*shape), generate.history(*shape))
        cost = measure(repo, "add-git", "verify", "--rev", "HEAD", "--base", f"HEAD~{shape[1]}")
        rows[" | ".join(f"{number:,}" for number in shape)] = [cell(cost)]
    table(["Commits", "In the range", "Gates in the range", "Source files", "`verify --base`"], rows)


def driver(folder: Path, items: int) -> Cost:
    folder.mkdir()
    base = next(generate.task(1, range(1), done=False))[1] + "".join(f"- lesson {number}\n" for number in range(items))

    def write() -> None:
        (folder / "base").write_text(base)
        for day, side in enumerate(("ours", "theirs"), 1):
            stamp = f"\n  - {{ by: {side}, at: 2026-08-0{day}, act: replan }}\n---\n"
            (folder / side).write_text(base.replace("\n---\n", stamp, 1) + f"- from {side}\n")

    return measure(folder, "add-git", "merge-driver", "base", "ours", "theirs", "7", TASK, before=write)


def others(scratch: Path) -> None:
    bare, rows = pygit2(scratch), {}
    rows["`import pygit2`"] = [cell(bare)]
    for name, items in {
        "A driver call on a 6 KB task": 0,
        "With 10,000 more list items": 10_000,
        "With 100,000": 100_000,
    }.items():
        rows[name] = [cell(driver(scratch / f"driver-{items}", items), bare)]
    for count in (1_000, 10_000):
        repo = generate.build(scratch / f"adlc-{count}", [generate.tickets(count, count * 10)])
        rows[f"`verify`, {count:,} ADLC tickets and {count * 10:,} ledger entries"] = [
            cell(measure(repo, "add-git", "verify"), bare)
        ]
    repo = generate.build(scratch / "open", [generate.bundle(1_000, SOURCES, all_open=True)])
    # Git reads every file that is as new as its index, which holds only in the second after a checkout.
    time.sleep(1)
    git(repo, "status")
    engine = doctor(repo)
    rows["The engine's `doctor`, 1,000 open tasks"] = [cell(engine, bare)]
    for command in ("preflight", "status"):
        rows[f"`{command}` there"] = [cell(measure(repo, "add-git", command), bare)]
    (repo / TASK).write_text(next(generate.task(9, range(50), done=False))[1])
    rows["`run -- true` there, with 1,000 files in scope"] = [
        cell(measure(repo, "add-git", "run", "t00009", "--", "true"), bare)
    ]
    table(["Work", "Cost, beside the import"], rows)


if __name__ == "__main__":
    parts = {"sizes": sizes, "history": history, "others": others}
    with tempfile.TemporaryDirectory() as home:
        Path(home, "gitconfig").write_text("[user]\nname = bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")
        os.environ |= {"GIT_CONFIG_GLOBAL": f"{home}/gitconfig", "GIT_CONFIG_NOSYSTEM": "1"}
        version = subprocess.check_output(["git", "--version"], text=True).strip()
        print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {version}\n")
        for part in sys.argv[1:] or parts:
            parts[part](Path(home))
