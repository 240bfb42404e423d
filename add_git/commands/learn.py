"""Filing a lesson under a spec's Deltas."""

import re

from add_git.bundle import contract, edits, lessons
from add_git.bundle.edges import ref_path
from add_git.commands import numbers
from add_git.commands.editor import Done, open_editor, today
from add_git.errors import Failure, Refusal
from add_git.frontmatter import spelling
from add_git.git.repository import Repository
from add_git.text import suggestion


def learn(repo: Repository, lens_name: str, text: str, evidence: str) -> Done:
    names = {name: lens for lens in lessons.LENSES for name in (lens.short, lens.name)}
    lens = names.get(lens_name.lower())
    if not lens:
        raise Failure(f"there is no lens `{lens_name}`{suggestion(lens_name, names)}", f"use one of {', '.join(names)}")
    text, evidence = spelling.one_line(text), spelling.one_line(evidence)
    if not text or not evidence:
        raise Refusal("a lesson needs its text and its evidence", f"add-git learn {lens.short} <text> --evidence <ref>")
    with open_editor(repo, lens.path, "Spec") as editor:
        spec = edits.with_section(editor.node, "Deltas")
        number = numbers.next_lesson(editor.bundle, spec)
        line = f"- [{lens.short.upper()} · {lens.letter}{number} · open · {today()}] {text} (evidence: {evidence})"
        section = spec.section("DELTAS")
        first = next((at - 1 for at, each in section.numbered() if each.startswith("- ")), section.start + 1)
        sample = first < len(spec.lines) and contract.placeholder(spec.lines[first]) == spec.lines[first][2:].rstrip()
        spec = edits.spliced(spec, first, first + sample, [line])
        for key, value in {"open_deltas": lessons.open_count(spec), "delta_seq": number}.items():
            spec = edits.with_value(spec, key, str(value))
        editor.save("add a lesson to", spec)
        lines = [f"recorded /{lens.path}#{lens.letter}{number}"]
        if re.match(r"/\S+\.md(?:#|$)", evidence) and not editor.bundle.has(ref_path("", evidence)):
            lines.append(f"warning: the bundle has no {evidence}")
        return Done(lines)
