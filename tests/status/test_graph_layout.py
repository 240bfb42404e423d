from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from add_git.status.page_graph import BOX_HEIGHT, lay_out
from add_git.work.store import OPEN, Item

NAMES = [*"abcdefgh", "i" * 30, "j" * 60]


def items(waits_for):
    return [Item("store", name, "", "", 1, OPEN, [], [], after, "") for name, after in waits_for.items()]


@given(st.dictionaries(st.sampled_from(NAMES), st.lists(st.sampled_from(NAMES), max_size=3)))
def test_any_plan_is_drawn_whole_with_no_overlap_even_if_it_has_cycles(waits_for):
    layout = lay_out(items(waits_for))

    assert layout.boxes.keys() == waits_for.keys()
    for left, right in combinations(sorted(layout.boxes.values()), 2):
        assert left.x + left.width < right.x or abs(left.y - right.y) > BOX_HEIGHT
    for box in layout.boxes.values():
        assert box.x + box.width <= layout.width
        assert box.y + BOX_HEIGHT <= layout.height
    for arrow in layout.arrows:
        assert arrow.first in waits_for[arrow.then]
        assert layout.boxes[arrow.first].x < layout.boxes[arrow.then].x


def test_an_arrow_that_others_imply_is_left_out():
    layout = lay_out(items({"a": [], "b": ["a"], "c": ["a", "b"]}))

    assert [(arrow.first, arrow.then) for arrow in layout.arrows] == [("a", "b"), ("b", "c")]
