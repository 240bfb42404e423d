"""The text of a new bundle and of new nodes."""

from add_git.bundle import layout
from add_git.bundle.lessons import LENSES
from add_git.frontmatter import spelling
from add_git.frontmatter.values import Value, Values

_ASKS = {
    "domain": "the words of the business, and what is always true of them",
    "system": "the parts of the software, and how they talk",
    "experience": "who uses it, and what they must find easy",
    "quality": "what counts as tested",
    "method": "how this team works",
}
_RULES = """
## RULES
- M1 <what must hold>
- R:REFUSED <what must never happen>

## ASSUMPTIONS

## PLAN
"""
_DEEP = """\
approach: <how it will be built>
way back: <how to undo it>
"""
_EDGES = """
## EDGES

## CHECKS
- <test_name> · covers: M1 · <what it shows>
- <test_name> · covers: R:REFUSED · <what it shows>
"""
_QUICK = """
## CHECKS
- <test_name> · covers: goal · <what it shows>
"""
_EXPLORE = """
## FINDINGS
"""
_MILESTONE = """
## SCOPE
In: <what it includes>
Out: <what it leaves out>

## GROUND

## EXIT
- [ ] <what is true when it is reached> (← <task>)
"""
_PERSONA = """\
## Identity
<whose eyes these are>

## Critical Rules
- <what this persona never lets pass>

## Default Requirement
<what it asks of all work>

## Success Metrics
- <how it measures>
"""


def _lines(values: Values, indent: str) -> list[str]:
    lines = []
    for key, value in values.items():
        if isinstance(value, list) and value:
            lines += [f"{indent}{key}:", *(f"{indent}  - {spelling.inline(item)}" for item in value)]
        elif key == "receipt" and isinstance(value, dict):
            lines += [f"{indent}{key}:", *_lines(value, f"{indent}  ")]
        else:
            lines.append(f"{indent}{key}: {spelling.inline(value)}")
    return lines


def node(values: Values, body: str = "") -> str:
    return "\n".join(["---", *_lines(values, ""), "---", body])


def _card(goal: str) -> str:
    return f"## CARD\ngoal: {spelling.one_line(goal) or '<what is true when this is done>'}\n"


def _given(**values: Value) -> Values:
    return {key: value for key, value in values.items() if value}


def starter_files(name: str, goal: str) -> dict[str, str]:
    """index.md and log.md are left for the compiler to fill."""
    project = _given(type="Project", title=name, goal=goal or "<what is true when this ships>")
    files = {
        layout.INDEX: node({"abf_version": "1.3", "name": name, "sensitive_paths": []}),
        layout.LOG: "",
        "PROJECT.md": node(project, _card(goal)),
    }
    for lens in LENSES:
        values = _given(type="Spec", title=lens.name.title(), lens=lens.name, description=_ASKS[lens.name])
        body = "## Now\n\n## Decisions that bind\n\n## Deltas\n"
        files[lens.path] = node(values | {"open_deltas": "0", "delta_seq": "0"}, body)
    return files


def scaffold(kind: str, title: str, goal: str, keys: Values) -> str:
    """`keys` are those of a task or a milestone."""
    if kind == "persona":
        blanks: Values = {"vibe": goal or "<its stance, in a line>", "use-when": "<when to take this view>"}
        return node({"type": "Persona", "name": title, "title": title, **blanks}, _PERSONA)
    if kind == "prompt":
        return node(
            {"type": "Prompt", "title": title, "fills": goal or "<the section that it fills>"}, "<the prompt>\n"
        )
    values: Values = _given(type=kind.title(), title=title, goal=goal, status="direction", **keys) | {"verified": []}
    deep = keys.get("depth") == "deep"
    if kind == "milestone":
        return node(values, _card(goal) + _MILESTONE + ("\n## STRATEGY\n" if deep else "") + "\n## CLOSE\n")
    contract = _QUICK if keys.get("depth") == "quick" else _RULES + (_DEEP if deep else "") + _EDGES
    contract = _EXPLORE if keys.get("kind") == "explore" else contract
    return node(values, f"{_card(goal)}{contract}\n## EVIDENCE\n\n## LESSONS\n")
