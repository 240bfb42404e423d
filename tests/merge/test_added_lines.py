"""Prose to which both sides only added lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from add_git.base.threeway import Sides
from add_git.merge.shared_prose import keep_both, only_adds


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


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "page",
    [
        "# Changes\n\n{}## 1.0\n\n- first\n|## Next\n\n{}\n",
        "# Changes\n\n{}## 1.0\n\n### Added\n\n- first\n|## Next\n\n### Added\n\n{}\n",
        "# Changes\n{}|\n## Next\n\n{}",
        "{}|# Next\n{}",
        "Changes\n=======\n\n{}1.0\n---\n\n- first\n|Next\n----\n\nAdded\n~~~~~\n\n{}\n",
        "{}===\n1.0\n===\n\n- first\n|====\nNext\n====\n\n{}\n",
        "= Changes\n\n{}== 1.0\n\n- first\n|== Next\n\n{}\n",
    ],
)
def test_a_heading_that_both_add_stands_once(page, line_end):
    old, section = page.split("|")
    base = old.format("").replace("\n", line_end)
    entries = ["- a\n", "- b\n", "- a\n- b\n"]
    ours, theirs, both = (old.format(section.format(entry)).replace("\n", line_end) for entry in entries)

    assert keep_both(Sides(base, ours, theirs)) == both


def test_each_line_stays_under_its_own_subheading():
    ours = "## Next\n\n### Added\n\n- a\n\n### Fixed\n\n- b\n"
    theirs = "## Next\n\nRead this.\n\n### Fixed\n\n- c\n\n### Gone\n\n- d\n"

    merged = keep_both(Sides("", ours, theirs))

    assert merged == "## Next\n\nRead this.\n\n### Added\n\n- a\n\n### Fixed\n\n- b\n- c\n\n### Gone\n\n- d\n"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("## 1.1\n### Added\n- a\n", "## 1.2\n### Added\n- b\n"),
        ("```sh\n# run\na\n```\n", "```sh\n# run\nb\n```\n"),
        ("## Note\na\n## Note\nb\n", "## Note\nc\n"),
    ],
)
def test_what_only_looks_like_a_doubled_heading_is_kept(ours, theirs):
    assert keep_both(Sides("", ours, theirs)) == ours + theirs


@given(st.lists(st.tuples(st.sampled_from(Sides._fields), st.sampled_from(["\n", "# A\n", "## B\n", "C\n---\n", "-"]))))
def test_joining_headings_loses_no_entry(parts):
    parts = [(owner, f"- {number}\n" if part == "-" else part) for number, (owner, part) in enumerate(parts)]
    texts = Sides(*("".join(part for owner, part in parts if owner in ("base", side)) for side in Sides._fields))

    merged = keep_both(texts)

    assert merged is None or set(merged.split()) == set((texts.ours + texts.theirs).split())
