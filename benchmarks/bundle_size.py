"""How the commit hook and `verify` grow with the number of tasks."""

import shutil
from pathlib import Path

from benchmarks import agent_hook, baselines, generate, plot
from benchmarks.generate import add_git, git
from benchmarks.measure import Cost, measure
from benchmarks.tables import cell, cell_beside_import, print_table

SIZES = (100, 1_000, 10_000)
PLOT_FILE = Path(__file__).parent.parent / "docs/performance.svg"

IMPORT = "`import pygit2`"
DOCTOR = "The engine's `doctor`"
SOURCE_COMMIT = "pre-commit, a source file, beside the import"
TITLE_COMMIT = "pre-commit, a task retitled, beside `doctor`"
STAMP_COMMIT = "pre-commit, a task stamped, beside `doctor`"
COLD_STAMP_COMMIT = "The same with no cache"
VERIFY = "`verify` in a fresh clone, beside `doctor`"
VERIFY_HEAD = "`verify --rev HEAD` there"

PLOTTED = {
    "the engine's doctor": DOCTOR,
    "verify": VERIFY,
    "pre-commit, a task": STAMP_COMMIT,
    "pre-commit, a source file": SOURCE_COMMIT,
}


def report(scratch: Path) -> None:
    columns = [_measure_size(scratch, size) for size in SIZES]

    rows = []
    for work in columns[0]:
        cells = [_cell(work, costs) for costs in columns]
        rows.append([work, *cells])
    print_table(["Work", *(f"{size:,} tasks" for size in SIZES)], rows)

    lines = {}
    for label, work in PLOTTED.items():
        lines[label] = [costs[work].ms for costs in columns]
    PLOT_FILE.write_text(plot.svg(SIZES, lines))


def _cell(work: str, costs: dict[str, Cost]) -> str:
    if work in (IMPORT, DOCTOR):
        return cell(costs[work])
    if work in (SOURCE_COMMIT, *agent_hook.ROWS):
        return cell_beside_import(costs[work])
    return cell(costs[work], costs[DOCTOR])


def _measure_size(scratch: Path, size: int) -> dict[str, Cost]:
    repo = generate.build(scratch / f"tasks-{size}", [generate.bundle(size, generate.SOURCES)])
    _adopt_add_git(repo)
    clone = scratch / f"clone-{size}"
    git(scratch, "clone", "-q", str(repo), str(clone))

    source_path, _ = generate.source(0)
    task_path = generate.task_path(generate.OPEN_TASK)
    end_of_frontmatter = "\n---\n"
    new_stamp = "\n  - { by: ann, at: 2026-08-01, act: replan }\n---\n"
    costs = {
        IMPORT: baselines.import_pygit2(repo),
        DOCTOR: baselines.engine_doctor(repo),
        SOURCE_COMMIT: _measure_hook(repo, source_path, "TEXT", "WORDS"),
        TITLE_COMMIT: _measure_hook(repo, task_path, "title: Task", "title: Job"),
        STAMP_COMMIT: _measure_hook(repo, task_path, end_of_frontmatter, new_stamp),
        COLD_STAMP_COMMIT: _measure_hook(repo, task_path, end_of_frontmatter, new_stamp, cold=True),
        VERIFY: measure(clone, "add-git", "verify"),
        VERIFY_HEAD: measure(clone, "add-git", "verify", "--rev", "HEAD"),
    }
    return costs | agent_hook.costs(repo)


def _adopt_add_git(repo: Path) -> None:
    add_git(repo, "install")
    add_git(repo, "sync")
    git(repo, "add", "--all")
    git(repo, "commit", "-q", "--no-verify", "-m", "Adopt add-git")


def _measure_hook(repo: Path, path: str, old: str, new: str, *, cold: bool = False) -> Cost:
    """The cost of the commit hook when one replacement in one file is staged."""

    def stage() -> None:
        git(repo, "checkout", "-q", "HEAD", "--", path, ".add/index.md", ".add/log.md")
        file = repo / path
        file.write_text(file.read_text().replace(old, new, 1))
        git(repo, "add", path)
        if cold:
            shutil.rmtree(repo / ".git/add-git", ignore_errors=True)

    cost = measure(repo, "sh", ".git/hooks/pre-commit", before=stage)
    git(repo, "reset", "-q", "--hard")
    return cost
