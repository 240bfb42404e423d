"""The headings that the page sorts tasks under."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from add_git.commands.lane_states import AWAITS_MERGE, IN_PROGRESS
from add_git.commands.overview.entries import Entry
from add_git.work.store import DROPPED


class Stage(NamedTuple):
    key: str
    """The class that gives it its colour."""
    title: str
    meaning: str


DONE = Stage("done", "Done", "")
MERGE = Stage("merge", "Awaits merging", "gated in its lane, and not yet on the trunk")
VERIFY = Stage("verify", "Verify", "the tests have run, and a gate is due")
BUILD = Stage("build", "Build", "the code is being written")
IN_A_LANE = Stage("lane", "In a lane", "being worked on in a branch of its own")
DIRECTION = Stage("direction", "Direction", "the contract is not yet frozen")
TODO = Stage("todo", "To do", "not started")
WITHDRAWN = Stage("dropped", "Dropped", "")

# From the furthest on to the least.
IN_ORDER = (DONE, MERGE, VERIFY, BUILD, IN_A_LANE, DIRECTION, TODO, WITHDRAWN)

_OF_BEAT = {"todo": TODO, "open": TODO, "direction": DIRECTION, "build": BUILD}


def stage_of(entry: Entry) -> Stage:
    """A lane is ahead of what this checkout's copy of its task says."""
    if entry.item.state == DROPPED:
        return WITHDRAWN
    if entry.is_finished:
        return DONE
    stage = _OF_BEAT.get(entry.row.beat, VERIFY)
    lane = entry.row.lane
    if lane and lane.state == AWAITS_MERGE:
        return MERGE
    if lane and lane.state == IN_PROGRESS and stage in (TODO, DIRECTION):
        return IN_A_LANE
    return stage


def by_stage(entries: Iterable[Entry]) -> dict[Stage, list[Entry]]:
    found = defaultdict(list)
    for entry in entries:
        found[stage_of(entry)].append(entry)
    return {stage: found[stage] for stage in IN_ORDER if stage in found}
