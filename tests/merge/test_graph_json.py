"""The text of graph.json."""

import json

from hypothesis import given
from hypothesis import strategies as st
from support.strategies import words
from support.tiers import examples

from add_git.merge import graph_json


@examples(100)
@given(
    st.dictionaries(
        words,
        st.dictionaries(
            words, st.recursive(words, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=4)
        ),
    )
)
def test_graph_json_is_what_the_json_module_would_write(rows):
    text = graph_json.render(rows)
    assert text == json.dumps(json.loads(text), indent=1, sort_keys=True) + "\n"
