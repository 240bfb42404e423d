"""What a compile has to tell a person."""

from add_git.bundle.layout import COMPILED_MARK
from add_git.compile.compiled_files import Compiled
from add_git.text import count


def remarks(root: str, compiled: Compiled) -> list[str]:
    lines = [
        f"left {root}/{name} alone: it has a body but no marker; put <!-- {COMPILED_MARK} --> above the compiled part"
        for name in compiled.unmarked
    ]
    if compiled.moved:
        lines.append(
            f"{root}: {count(len(compiled.moved), 'hand-written line')} in a compiled region went under ## Notes"
        )
    return lines
