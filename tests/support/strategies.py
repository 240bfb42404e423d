"""Inputs for property tests."""

from hypothesis import strategies as st

_PIECES = [*"ab/.é*:,#'\"\\[]{}-&|\t\xa0", " ", "a", "a b", "x.md#gives"]

# Short texts, most of which have a character that YAML or JSON treats specially.
words = st.lists(st.sampled_from(_PIECES), max_size=4).map("".join)
