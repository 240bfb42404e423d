"""The fast reader gives what the line reader gives."""

from hypothesis import given
from hypothesis import strategies as st
from support.strategies import words
from support.tiers import examples

from add_git.bundle import frontmatter, inline
from add_git.bundle.values import literal

values = st.one_of(
    words,
    words.map('"{}"'.format),
    words.map("'{}'".format),
    st.lists(words, max_size=2).map(", ".join).map("[ {} ]".format),
    words.map("{{ by: {}, at: a }}".format),
    words.map('{{ path: {}, blob: "sha1:0a" }}'.format),
)
starts = st.sampled_from(
    ["key:", "test_cmd:", "computation:", "verified:", "receipt:\n  scope_digest:", "receipt:\n  k:"]
)
fields = st.one_of(
    st.builds("{} {}\n".format, starts, values),
    st.builds(
        lambda key, items: f"{key}\n" + "".join(f"{'  ' * (key.count(':'))}- {item}\n" for item in items),
        starts,
        st.lists(values, max_size=2),
    ),
)


@examples(3000)
@given(st.lists(fields, min_size=1, max_size=2))
def test_the_fast_reader_equals_the_line_reader_on_all_that_it_accepts(lines):
    text = f"---\n{''.join(lines)}---\nbody\n"
    if quick := inline.read_regular(text):
        slow = frontmatter.read(text.split("\n"))
        assert slow.problem is None
        assert literal(quick[0]) == {field.key: literal(field.value) for field in slow.fields}
        assert quick[1] == {field.key: field.span.start for field in slow.fields}


def test_the_fast_reader_accepts_what_the_tools_write(repo):
    repo.done_task("price")
    repo.task("tax")
    repo.freeze_run_gate("tax")
    repo.engine("run", "price", "--", "true")
    assert all(
        inline.read_regular(repo.read(f".add/tasks/{name}.md"))
        for name in ("price", "tax", "price.d/runs/2", "tax.d/runs/1")
    )
