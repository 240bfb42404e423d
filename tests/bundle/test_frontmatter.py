import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.tiers import examples

from add_git.bundle.node import Node
from add_git.bundle.values import inline, literal


def read(front):
    node = Node("a.md", f"---\n{front}\n---\nbody\n")
    assert node.problem is None, node.problem.message
    return node.written


@pytest.mark.parametrize(
    ("front", "values"),
    [
        ("title: fix: a thing", {"title": "fix: a thing"}),
        ("a: 2026-07-29\nb: 0\nc: no\nd: 1.10", {"a": "2026-07-29", "b": "0", "c": "no", "d": "1.10"}),
        ("gives:\n  - S2 returns two things: a and b", {"gives": ["S2 returns two things: a and b"]}),
        ("scope: [ **/x.py, app/[id]/p.tsx, [id]/q ]", {"scope": ["**/x.py", "app/[id]/p.tsx", "[id]/q"]}),
        ("scope:\n- *.py\n- *rc", {"scope": ["*.py", "*rc"]}),
        ('d:\n  - { path: app/[id]/p.tsx, blob: "sha1:0" }', {"d": [{"path": "app/[id]/p.tsx", "blob": "sha1:0"}]}),
        (
            'computation: "bash -c\npytest -k "a or b"\nx: y\n"\nreceipt:\n  exit: 0',
            {"computation": 'bash -c\npytest -k "a or b"\nx: y\n', "receipt": {"exit": "0"}},
        ),
        ('computation: "echo "a" # b"\nx: y', {"computation": 'echo "a" # b', "x": "y"}),
        ("stdout: 'it\\'s a repr'", {"stdout": "it\\'s a repr"}),
        (
            "test_cmd: sh -c ${TMPDIR:-/tmp}\necho a: b\nteam: x",
            {"test_cmd": "sh -c ${TMPDIR:-/tmp}\necho a: b", "team": "x"},
        ),
        ("source: `teacher/x.md` and more", {"source": "`teacher/x.md` and more"}),
        ('v:\n  - { act: reopen, reason: "say "hi", ok" }', {"v": [{"act": "reopen", "reason": 'say "hi", ok'}]}),
        ('v:\n  - { reason: "C:\\", by: a }', {"v": [{"reason": "C:\\", "by": "a"}]}),
        (
            'verified:\n  - { act: reopen, reason: "a\n  - { act: gate }\nb" }',
            {"verified": [{"act": "reopen", "reason": "a b"}, {"act": "gate"}]},
        ),
        ("v:\n  - { by: a,\n      act: run }", {"v": [{"by": "a", "act": "run"}]}),
        ("v:\n  - by: a\n    act: run", {"v": [{"by": "a", "act": "run"}]}),
        ("s: [ a, # why\n  b ] # all", {"s": ["a", "b"]}),
        ("s: [\n  a,\n  b\n]", {"s": ["a", "b"]}),
        ("title: [WIP] thing", {"title": "[WIP] thing"}),
        ('title: "Price" is wrong', {"title": '"Price" is wrong'}),
        ("goal: one\n  two\nempty:", {"goal": "one two", "empty": []}),
        ("goal: |\n  one\n  # two\nb: >-\n  x\n  y", {"goal": "one\n# two\n", "b": "x y"}),
        ("a: &s [x]\nb: *s", {"a": ["x"], "b": ["x"]}),
    ],
)
def test_reads_what_the_engine_and_people_write(front, values):
    assert read(front) == values


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# Title\n", 1, "no frontmatter"),
        ("\n---\ntype: Task\n---\n", 1, "white space"),
        ("---\ntype: Task\n", 1, "never closed"),
        ("---\rtype: Task\r---\r", 1, "bare CR"),
        ("---\ntype: Task\n---\n".encode("utf-16").decode("latin-1"), 1, "UTF-16"),
        ("---\ntype: Task\nscope: [a, b\nstatus: done\n---\n", 3, "never closed"),
        ('---\ntype: Task\ntitle: "open\ngoal: "x"\n---\n', 3, "never closed"),
        ("---\ntype: Task\njust words\n---\n", 3, "not `key: value`"),
        ("---\ntype: Task\n status: done\n---\n", 3, "indented"),
        ("---\ntype: Task\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b\n---\n", 3, "conflict markers"),
        ("---\na: " + "[" * 5000 + "\n---\n", 2, "nested"),
        (
            "---\na: &a [x, x]\n"
            + "".join(f"k{n}: &a{n + 1} [*a{n or ''}, *a{n or ''}]\n" for n in range(40))
            + "---\n",
            2,
            "aliases",
        ),
    ],
)
def test_names_the_line_and_the_cause(text, line, cause):
    problem = Node("a.md", text).problem
    assert problem.line == line
    assert cause in problem.message


def test_spans_name_the_line_of_each_key_and_item():
    node = Node("a.md", "---\ntype: Task\n# why\nneeds:\n  - a.md\n  # next\n  - b.md\nstatus: done\n---\n")
    assert node.line("type") == 2
    assert node.line("needs") == 4
    assert node.line("needs", 1) == 7
    assert node.line("status") == 8


keys = st.from_regex(r"[a-z][a-z_]{0,6}", fullmatch=True)
texts = st.text(st.sampled_from("ab é—:#,[]{}'\"\\*&!|>-?%@`\n"), max_size=14)
values = st.recursive(
    texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=8
)


def has_one_key_item(value):
    """`- a: b` is the one place where the format and YAML disagree: the format reads a string."""
    if isinstance(value, list):
        return any((isinstance(item, dict) and len(item) == 1) or has_one_key_item(item) for item in value)
    return isinstance(value, dict) and any(map(has_one_key_item, value.values()))


@examples(1500)
@given(
    st.dictionaries(keys, values, min_size=1, max_size=4).filter(lambda front: not has_one_key_item(front)),
    st.sampled_from([False, None]),
    st.sampled_from([None, '"', "'", "|", ">"]),
    st.sampled_from([20, 1000]),
    st.booleans(),
)
def test_equals_pyyaml_on_what_pyyaml_writes(front, flow, style, width, unicode):
    text = yaml.safe_dump(front, default_flow_style=flow, default_style=style, width=width, allow_unicode=unicode)
    if not text.startswith("{") and not text.endswith("...\n"):
        assert read(text.removesuffix("\n")) == yaml.load(text, yaml.BaseLoader)


@examples(1500)
@given(
    st.lists(
        st.sampled_from([*"ab :#,[]{}'\"\\*&|>-\n\t", "\n  ", "\n- ", ": ", "verified:", "computation: "]), max_size=30
    )
)
def test_any_text_has_a_reading_or_a_problem_with_a_line(pieces):
    node = Node("a.md", f"---\n{''.join(pieces)}\n---\n")
    assert node.problem is None or 1 <= node.problem.line <= len(node.lines)


@given(st.text(max_size=20))
def test_what_we_write_reads_alike_in_yaml_and_without_escapes(text):
    line = f"key: {inline({'reason': text})}"
    assert read(line) == literal(read(line)) == yaml.load(line, yaml.BaseLoader)
