"""Prose to which both sides only added lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from add_git.merge.added_lines import keep_both, only_adds
from add_git.threeway import Sides


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a\n", "a\n## x\n\nend\n", "a\n## y\n\nend\n", "a\n## x\n\nend\n## y\n\nend\n"),
        ("a", "a\nx", "a\ny", "a\nx\ny"),
        ("a\r\n", "a\r\nx \r\n", "a\r\né", "a\r\nx \r\né"),
        ("\ufeffa\n", "\ufeffx\na\n", "\ufeffy\na\n", "\ufeffx\ny\na\n"),
        ("", "x\n", "y\n", "x\ny\n"),
        ("a\nb\n", "a\nx\n", "a\nb\ny\n", None),
        ("a\n", "a\nx\n", "A\ny\n", None),
    ],
)
def test_each_addition_is_kept_whole_and_any_other_edit_is_refused(base, ours, theirs, merged):
    assert keep_both(Sides(base, ours, theirs)) == merged


@given(st.lists(st.tuples(st.sampled_from(["base", "ours", "theirs"]), st.sampled_from(["\n", "a\n", "b\n", "c\n"]))))
def test_no_line_of_either_side_is_lost(lines):
    texts = Sides(*("".join(line for owner, line in lines if owner in ("base", side)) for side in Sides._fields))

    merged = keep_both(texts)

    assert merged is None or all(only_adds(text, merged) for text in texts)
