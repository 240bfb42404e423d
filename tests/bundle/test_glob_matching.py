import fnmatch
import itertools

from hypothesis import given
from hypothesis import strategies as st

from add_git.bundle.globs import Glob


@given(st.lists(st.sampled_from(["a", "b", "*", "?", "[ab]", "[!a]"]), max_size=5).map("".join))
def test_within_a_name_a_glob_is_fnmatch(pattern):
    glob = Glob(pattern)
    for name in map("".join, itertools.chain(*(itertools.product("abc", repeat=n) for n in range(5)))):
        assert glob.matches(name) == fnmatch.fnmatchcase(name, pattern)


def test_a_glob_made_to_backtrack_is_answered():
    assert not Glob("**/" * 200 + "*a" * 200 + "b").matches("a/" * 200 + "a" * 500)
