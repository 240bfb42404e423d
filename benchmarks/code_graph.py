"""The import graph beside ruff's and dependency-cruiser's. It fetches Django with pip, and RxJS with npm."""

import json
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from benchmarks.generate import git
from benchmarks.measure import Cost, measure
from benchmarks.tables import cell, print_table

DJANGO = "Django==5.2.20"
NPM_PACKAGES = ("rxjs@7.8.2", "dependency-cruiser@16", "typescript@5")
COPIES = 10
EXAMPLES = 10

GRAPH = ("add-git", "graph", "--code", "--format", "json")
RUFF = ("ruff", "analyze", "graph", "--quiet")
CHANGED = "django/db/models/query.py"

Edges = set[tuple[str, str]]


def report(scratch: Path) -> None:
    django = _django(scratch)
    _report_speed(django, _copies(django, scratch / "copies"))

    rxjs = _rxjs(scratch)
    comparisons = {
        "Django, beside ruff": (_ruff_edges(django), _own_edges(django)),
        "RxJS, beside dependency-cruiser": (_cruiser_edges(rxjs, scratch / "npm"), _own_edges(rxjs)),
    }
    rows = []
    for project, (theirs, ours) in comparisons.items():
        share = len(theirs & ours) / len(theirs)
        rows.append([project, f"{len(theirs):,}", f"{len(theirs & ours):,} ({share:.1%})", f"{len(ours - theirs):,}"])
    print_table(["Project", "Their edges", "Found by add-git too", "Only by add-git"], rows)
    for theirs, ours in comparisons.values():
        _print_examples("missed", theirs - ours)
        _print_examples("added", ours - theirs)


def _report_speed(django: Path, copies: Path) -> None:
    ruff = measure(django, *RUFF)
    uncached, cached = _costs(django, django / CHANGED)
    many_uncached, many_cached = _costs(copies, copies / "copy0" / CHANGED)
    rows = [
        ["`ruff analyze graph`", cell(ruff), ""],
        ["`graph --code`, no cache", cell(uncached, ruff), cell(many_uncached, uncached)],
        ["`graph --code`, one file changed", cell(cached, ruff), cell(many_cached, cached)],
    ]
    print_table(["Command", "Django, beside ruff", f"{COPIES} times the files, beside one"], rows)


def _costs(repo: Path, changed: Path) -> tuple[Cost, Cost]:
    original = changed.read_text()

    def remove_cache() -> None:
        shutil.rmtree(repo / ".git/add-git", ignore_errors=True)

    def change_file() -> None:
        changed.write_text(f"{original}# {time.time()}\n")

    uncached = measure(repo, *GRAPH, before=remove_cache)
    cached = measure(repo, *GRAPH, before=change_file)
    changed.write_text(original)
    return uncached, cached


def _django(scratch: Path) -> Path:
    output(scratch, sys.executable, "-m", "pip", "download", "--no-deps", "--dest", "wheel", DJANGO)
    [wheel] = (scratch / "wheel").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch / "django")
    return committed(scratch / "django")


def _copies(django: Path, folder: Path) -> Path:
    """Each source file gets a line of its own, so that no two copies share a blob."""
    for number in range(COPIES):
        copy = shutil.copytree(django / "django", folder / f"copy{number}" / "django")
        for path in (*copy.rglob("*.py"), *copy.rglob("*.js")):
            comment = {".py": "#", ".js": "//"}[path.suffix]
            path.write_bytes(path.read_bytes() + f"\n{comment} {number}\n".encode())
    return committed(folder)


def _rxjs(scratch: Path) -> Path:
    """Its package holds its TypeScript source beside what is built from it."""
    output(scratch, "npm", "install", "--prefix", "npm", "--ignore-scripts", "--no-audit", *NPM_PACKAGES)
    package = scratch / "npm/node_modules/rxjs"
    shutil.copytree(package / "src", scratch / "rxjs/src")
    shutil.copy(package / "tsconfig.json", scratch / "rxjs")
    return committed(scratch / "rxjs")


def committed(folder: Path) -> Path:
    # Git reads every file again that is as new as its index.
    time.sleep(1)
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Add the source")
    git(folder, "repack", "-a", "-d", "--quiet")
    return folder


def _own_edges(repo: Path) -> Edges:
    files = json.loads(output(repo, *GRAPH))["files"]
    return {(path, imported) for path, facts in files.items() for imported in facts["imports"]}


def _ruff_edges(repo: Path) -> Edges:
    files = json.loads(output(repo, *RUFF))
    return {(path, imported) for path, imports in files.items() for imported in imports}


def _cruiser_edges(repo: Path, npm: Path) -> Edges:
    """Imports of types count too. A module that it does not find in the repository is no edge."""
    options = ("--no-config", "--ts-config", "tsconfig.json", "--ts-pre-compilation-deps", "--output-type", "json")
    modules = json.loads(output(repo, str(npm / "node_modules/.bin/depcruise"), *options, "src"))["modules"]
    edges = {(module["source"], found["resolved"]) for module in modules for found in module["dependencies"]}
    return {(path, imported) for path, imported in edges if (repo / imported).is_file()}


def _print_examples(label: str, edges: Edges) -> None:
    for path, imported in sorted(edges)[:EXAMPLES]:
        print(f"{label}: {path} -> {imported}")


def output(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done.stdout
