"""`learn`: filing a lesson under a spec's Deltas."""

import re

from add_git.bundle import edits, folding, lessons
from add_git.bundle.edges import ref_path
from add_git.commands import numbers
from add_git.commands.editor import open_editor
from add_git.commands.result import Done
from add_git.commands.signing import today
from add_git.errors import Failure, Refusal
from add_git.frontmatter import spelling
from add_git.git.repository import Repository
from add_git.text import suggestion

_NODE_REF = r"/\S+\.md(?:#|$)"


def learn(repo: Repository, lens_name: str, text: str, evidence: str) -> Done:
    lens = lens_named(lens_name)
    text = spelling.one_line(text)
    evidence = spelling.one_line(evidence)
    if not text or not evidence:
        raise Refusal("a lesson needs its text and its evidence", f"add-git learn {lens.short} <text> --evidence <ref>")

    with open_editor(repo, lens.path, ("Spec",)) as editor:
        spec = edits.with_section(editor.node, "Deltas")
        number = numbers.next_lesson(editor.bundle, spec, lens.letter)
        lesson_id = f"{lens.letter}{number}"
        line = f"- [{lens.short.upper()} · {lesson_id} · open · {today()}] {text} (evidence: {evidence})"
        spec = folding.with_first_item(spec, "Deltas", line)
        spec = edits.with_value(spec, "open_deltas", str(lessons.open_count(spec)))
        spec = edits.with_value(spec, "delta_seq", str(number))
        editor.save("add a lesson to", spec)

    lines = [f"recorded /{lens.path}#{lesson_id}"]
    if re.match(_NODE_REF, evidence) and not editor.bundle.has(ref_path("", evidence)):
        lines.append(f"warning: the bundle has no {evidence}")
    return Done(lines, facts={"lens": lens.short, "id": lesson_id, "path": editor.path})


def lens_named(name: str) -> lessons.Lens:
    by_name = {}
    for lens in lessons.LENSES:
        by_name[lens.short] = lens
        by_name[lens.name] = lens
    if name.lower() not in by_name:
        raise Failure(f"there is no lens `{name}`{suggestion(name, by_name)}", f"use one of {', '.join(by_name)}")
    return by_name[name.lower()]
