"""What a compile has to tell a person."""

from collections.abc import Iterable, Sequence

from add_git.bundle.layout import COMPILED_MARK
from add_git.compile.save import Synced
from add_git.compile.stage import Recompiled
from add_git.load.bundle import Bundle
from add_git.text import capped, count


def unmarked_files(synced: Synced) -> list[str]:
    fix = f"put <!-- {COMPILED_MARK} --> above the compiled part"
    paths = [synced.bundle.full(name) for name in synced.compiled.unmarked]
    return [f"left {path} alone: it has a body but no marker; {fix}" for path in paths]


def moved_lines(bundle: Bundle, moved: Sequence[str]) -> list[str]:
    if not moved:
        return []
    return [f"{bundle.root}: {count(len(moved), 'hand-written line')} in a compiled region went under ## Notes"]


def recompile_warnings(results: Iterable[Recompiled]) -> list[str]:
    lines = []
    for result in results:
        lines += moved_lines(result.bundle, result.moved)
        if result.refusal:
            lines.append(f"add-git: {result.refusal.message}")
            lines += [f"    {detail}" for detail in capped(result.refusal.details)]
            lines.append(f"  fix: {result.refusal.fix}")
    return lines
