"""Finding a section in a node's body."""

from hypothesis import given
from hypothesis import strategies as st

from add_git.bundle.node import Node


@given(st.lists(st.sampled_from(["## A", "## a ", "## B", "text", "", "---", "#  x"]), max_size=8), st.booleans())
def test_a_section_is_found_by_offsets_as_it_would_be_by_lines(body, with_frontmatter):
    lines = ["---", "type: Task", "---"] * with_frontmatter + body
    node = Node("", "\n".join(lines))
    heads = [at for at in range(node.body_start, len(lines)) if lines[at].startswith("## ")] + [len(lines)]
    for name in "AB":
        first = next((n for n, at in enumerate(heads[:-1]) if lines[at][3:].strip().upper() == name), None)
        assert node.section(name) == (
            ("", 0, []) if first is None else (name, heads[first], lines[heads[first] + 1 : heads[first + 1]])
        )
