from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from add_git.status.page_graph import BOX_HEIGHT, BOX_WIDTH, lay_out
from add_git.work.store import OPEN, Item

NAMES = "abcdefghij"


def items(waits_for):
    return [Item("store", name, "", "", 1, OPEN, [], [], after, "") for name, after in waits_for.items()]


@given(st.dictionaries(st.sampled_from(NAMES), st.lists(st.sampled_from(NAMES), max_size=3)))
def test_any_plan_is_drawn_whole_with_no_overlap_even_if_it_has_cycles(waits_for):
    layout = lay_out(items(waits_for))

    assert layout.corners.keys() == waits_for.keys()
    for one, other in combinations(layout.corners.values(), 2):
        assert abs(one.x - other.x) > BOX_WIDTH or abs(one.y - other.y) > BOX_HEIGHT
    for corner in layout.corners.values():
        assert corner.x + BOX_WIDTH <= layout.width
        assert corner.y + BOX_HEIGHT <= layout.height
    for arrow in layout.arrows:
        assert arrow.first in waits_for[arrow.then]
        assert layout.corners[arrow.first].x < layout.corners[arrow.then].x


def test_an_arrow_that_others_imply_is_left_out():
    layout = lay_out(items({"a": [], "b": ["a"], "c": ["a", "b"]}))

    assert [(arrow.first, arrow.then) for arrow in layout.arrows] == [("a", "b"), ("b", "c")]
