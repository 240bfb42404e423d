"""The headings that the page sorts tasks under."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from add_git.commands.lane_states import AWAITS_MERGE, IN_PROGRESS
from add_git.commands.standing import Standing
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


def stage_of(standing: Standing) -> Stage:
    """A lane is ahead of what this checkout's copy of its task says."""
    if standing.item.state == DROPPED:
        return WITHDRAWN
    if standing.is_finished:
        return DONE
    stage = _OF_BEAT.get(standing.beat, VERIFY)
    lane = standing.lane
    if lane and lane.state == AWAITS_MERGE:
        return MERGE
    if lane and lane.state == IN_PROGRESS and stage in (TODO, DIRECTION):
        return IN_A_LANE
    return stage


def by_stage(standings: Iterable[Standing]) -> dict[Stage, list[Standing]]:
    found = defaultdict(list)
    for standing in standings:
        found[stage_of(standing)].append(standing)
    return {stage: found[stage] for stage in IN_ORDER if stage in found}
