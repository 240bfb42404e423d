"""`lessons`: what the specs have learned."""

from typing import NamedTuple

from add_git.bundle import lessons
from add_git.commands.learn import lens_named
from add_git.git.snapshot import Snapshot
from add_git.load import discovery
from add_git.work import resolver
from add_git.work.unreadable import broken_nodes, require_none

ANY_STATUS = "all"


class LessonRow(NamedTuple):
    lens: str
    id: str
    status: str
    text: str
    path: str
    line: int


def list_lessons(snapshot: Snapshot, status: str, lens_name: str | None) -> list[LessonRow]:
    """Those of the nearest bundle, in the order of its specs."""
    lenses = list(lessons.LENSES)
    if lens_name is not None:
        lenses = [lens_named(lens_name)]
    bundle = resolver.nearest_bundle(discovery.required(snapshot))
    rows = []
    for lens in lenses:
        spec = bundle.node(lens.path)
        if spec is None:
            continue
        require_none(broken_nodes(bundle, [spec]))
        for lesson in lessons.in_any_form(spec):
            rows.append(
                LessonRow(lens.short, lesson.id, lesson.status, lesson.text, bundle.full(spec.path), lesson.line)
            )
    return [row for row in rows if status in (row.status, ANY_STATUS)]
