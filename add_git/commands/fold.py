"""`fold`: closing a lesson, as taken in or as wrong."""

from add_git.bundle import folding, lessons
from add_git.bundle.lessons import Lens, Lesson
from add_git.bundle.node import Node
from add_git.commands.editor import open_editor
from add_git.commands.learn import lens_named
from add_git.commands.result import Done
from add_git.commands.signing import today
from add_git.errors import Failure, Refusal
from add_git.frontmatter import spelling
from add_git.git.repository import Repository


def fold(repo: Repository, lens_name: str, lesson_id: str, *, reject: bool, bind: str | None) -> Done:
    lens = lens_named(lens_name)
    sentence = spelling.one_line(bind or "")
    if reject and bind is not None:
        raise Failure("a lesson that is rejected cannot bind", "give --reject or --bind, not both")
    if bind is not None and not sentence:
        raise Failure("the sentence of --bind is empty", "give the decision in one sentence, or leave --bind out")
    status = lessons.FOLDED
    if reject:
        status = lessons.REJECTED

    with open_editor(repo, lens.path, ("Spec",)) as editor:
        lesson = _open_lesson(editor.node, lens, lesson_id)
        ref = f"/{lens.path}#{lesson.id}"
        spec = folding.with_closed(editor.node, lesson, status, today())
        lines = [f"{status} {ref}"]
        if sentence:
            spec = folding.with_decision(spec, sentence, ref)
            lines.append(f"it now binds: {sentence}")
        editor.save("fold a lesson of", spec)
    facts = {"lens": lens.short, "id": lesson.id, "path": editor.path, "status": status, "decision": sentence}
    return Done(lines, facts=facts)


def _open_lesson(spec: Node, lens: Lens, lesson_id: str) -> Lesson:
    listing = f"add-git lessons --lens {lens.short}"
    found = [lesson for lesson in lessons.deltas(spec) if lesson.id and lesson.id == lesson_id.upper()]
    if not found:
        raise Failure(f"{lens.path} has no lesson `{lesson_id}`", listing)
    if len(found) > 1:
        lines = ", ".join(str(lesson.line) for lesson in found)
        raise Refusal(f"{lens.path} has {found[0].id} more than once, on lines {lines}", "give each its own number")
    [lesson] = found
    if lesson.status != lessons.OPEN:
        raise Refusal(f"{lens.path}:{lesson.line}: {lesson.id} is {lesson.status} already", listing)
    return lesson
