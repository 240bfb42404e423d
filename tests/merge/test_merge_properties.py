"""Random edits on both sides of a node."""

import re

from hypothesis import given
from hypothesis import strategies as st
from support.tiers import examples

from add_git.base.threeway import Sides
from add_git.bundle import lessons
from add_git.bundle.node import Node
from add_git.merge.driver import merge_file

BASE = """\
---
type: Spec
title: Domain  # kept
open_deltas: 2
delta_seq: 2
tags: [ t0, t1 ]
scope:
  - s0
  - s1
verified:
  - { by: ann, at: 2026-01-01, act: brief }
---
## EXIT
- [ ] box0
- [ ] box1
- [ ] box2

## Deltas
- [DDD · D2 · open · 2026-01-01] old1 (evidence: a)
- [DDD · D1 · open · 2026-01-01] old0 (evidence: a)

## Notes
- note0
"""


def add_line(text, pattern, line, at):
    """Next to one of the lines that match."""
    places = [end for found in re.finditer(f"(?m)^{pattern}.*\n", text) for end in found.span()]
    return text[: places[at % len(places)]] + f"{line}\n" + text[places[at % len(places)] :]


def recounted(text):
    spec = Node("", text)
    text = re.sub(r"delta_seq: \d+", f"delta_seq: {lessons.highest(spec)}", text)
    return re.sub(r"open_deltas: \d+", f"open_deltas: {lessons.open_count(spec)}", text)


def learn(text, word, at):
    line = f"- [DDD · D{lessons.highest(Node('', text)) + 1} · open · 2026-01-02] {word} (evidence: a)"
    return recounted(add_line(text, r"- \[DDD", line, at))


EDITS = [
    learn,
    lambda text, word, at: recounted(
        text.replace(f"open · 2026-01-01] old{at % 2}", f"folded · 2026-01-01] old{at % 2}")
    ),
    lambda text, word, at: text.replace(
        "\n---\n", f"\n  - {{ by: {word}, at: 2026-01-0{at % 3 + 1}, act: run }}\n---\n"
    ),
    lambda text, word, at: text.replace(f"[ ] box{at % 3}", f"[x] box{at % 3}"),
    lambda text, word, at: add_line(text, r"- \[.\] ", f"- [ ] {word}", at),
    lambda text, word, at: add_line(text, "- note", f"- note {word}", at),
    lambda text, word, at: add_line(text, "(?:title|tags|delta_seq)", f"{word}: [ 1 ]", at),
    lambda text, word, at: add_line(text, "(?:title|tags|delta_seq)", f"# {word}", at),
    lambda text, word, at: text.replace("scope:\n", f"scope:\n  - {word}\n"),
    lambda text, word, at: text.replace("  - s1\n", ""),
    lambda text, word, at: text.replace(" ]\n", f", {word} ]\n", 1) if "tags" in text.partition(" ]\n")[0] else text,
    lambda text, word, at: f"{text}\n## {word}\ntext\n",
]
scripts = st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 11)), max_size=6)
line_ends = st.sampled_from(["\n", "\r\n"])


def edited(script, side):
    text = BASE
    for number, (edit, at) in enumerate(script):
        text = edit(text, f"{side}{number}", at)
    return text


def merged(*sides):
    result = merge_file(".add/specs/domain.md", Sides(*sides))
    assert result.reasons == []
    return result.text


def facts(text):
    return sorted(re.findall(r"(?:ours|theirs)\d|\[x\] box\d|folded.*old\d", text))


@examples(400)
@given(scripts, scripts, line_ends)
def test_nothing_is_lost_or_revived_and_the_result_conforms(our_script, their_script, end):
    ours = edited(our_script, "ours")
    theirs = edited(their_script, "theirs")

    text = merged(*(side.replace("\n", end) for side in (BASE, ours, theirs)))

    node = Node("", text)
    assert facts(text) == sorted({*facts(ours), *facts(theirs)})
    assert ("s1" in node.texts("scope")) == ("- s1" in ours and "- s1" in theirs)
    assert node.problem is None
    assert node.type == "Spec"
    assert "# kept" in text
    assert text.count("\n") == text.count(end)
    ids = [lesson.id for lesson in lessons.deltas(node)]
    assert len(set(ids)) == len(ids)
    assert recounted(text) == text


@given(scripts)
def test_an_unchanged_side_gives_the_other_sides_bytes(script):
    side = edited(script, "ours")
    assert merged(BASE, side, BASE) == merged(BASE, BASE, side) == side


@examples(400)
@given(scripts, scripts)
def test_swapping_the_sides_changes_only_order_and_new_ids(our_script, their_script):
    ours = edited(our_script, "ours")
    theirs = edited(their_script, "theirs")
    one = merged(BASE, ours, theirs)
    other = merged(BASE, theirs, ours)

    def words(text):
        return sorted(re.sub(r"D(?![12] )\d+ ", "", text).replace(",", " ").split())

    assert words(one) == words(other)
    assert Node("", one).values["verified"] == Node("", other).values["verified"]
