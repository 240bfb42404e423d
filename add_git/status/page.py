"""The status page: sorting tasks under its headings, and filling its template."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import partial
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from add_git import __version__
from add_git.base.text import count, encode, visible
from add_git.bundle import contract
from add_git.bundle.node import CLOSED
from add_git.lanes.branches import AWAITS_MERGE, IN_PROGRESS
from add_git.source.test_ids import ABSENT, FAILED, PASSED
from add_git.status import blocks, page_graph
from add_git.status.page_graph import drawing
from add_git.status.plan import Group, Overview
from add_git.status.standing import Standing
from add_git.status.status import lane_state
from add_git.work.store import DROPPED

_PACKAGE = "add_git.status"
_ASSETS = "assets"
_OUTCOME_CLASSES = {PASSED: "passed", FAILED: "failed", ABSENT: "warning"}


class Stage(NamedTuple):
    """A heading that the page sorts tasks under."""

    key: str
    """The class that gives it its colour."""
    title: str
    meaning: str


BLOCKED = Stage("blocked", "Blocked", "red, stopped or out of date")
DONE = Stage("done", "Done", "")
MERGE = Stage("merge", "Awaits merging", "gated in its lane, and not yet on the trunk")
VERIFY = Stage("verify", "Verify", "the tests have run, and a gate is due")
BUILD = Stage("build", "Build", "the code is being written")
IN_A_LANE = Stage("lane", "In a lane", "being worked on in a branch of its own")
DIRECTION = Stage("direction", "Direction", "the contract is not yet frozen")
TODO = Stage("todo", "To do", "not started")
WITHDRAWN = Stage("dropped", "Dropped", "")

# From the furthest on to the least.
IN_ORDER = (DONE, MERGE, VERIFY, BUILD, IN_A_LANE, BLOCKED, DIRECTION, TODO, WITHDRAWN)
NOT_BEGUN = (DIRECTION, TODO)

_OF_BEAT = {"todo": TODO, "open": TODO, "direction": DIRECTION, "build": BUILD}


def as_html(overview: Overview) -> str:
    known = overview.standings + overview.outside
    by_id = {(standing.item.store, standing.item.id): standing for standing in known}
    risks = {risk.path: risk for group in overview.groups for risk in group.risks}
    style = _asset("page.css")
    script = _asset("page.js")
    environment = _environment()
    environment.globals |= {
        "stage_of": stage_of,
        "sorted_by_stage": by_stage,
        "trouble": trouble,
        "BLOCKED": BLOCKED,
        "DONE": DONE,
        "NOT_BEGUN": NOT_BEGUN,
        "WITHDRAWN": WITHDRAWN,
        "box_height": page_graph.BOX_HEIGHT,
        "by_id": by_id,
        "by_path": {standing.item.path: standing for standing in overview.standings},
        "group_of": {standing: group for group in overview.groups for standing in group.standings},
        "by_branch": {standing.item.branch: standing for standing in overview.standings},
        "anchor": partial(_anchor, len({standing.item.store for standing in known}) > 1),
        "group_anchor": _group_anchor,
        "age": partial(_age, overview.today),
        "drawing": partial(drawing, every_standing=by_id),
        "outcome_classes": _OUTCOME_CLASSES,
        "count": count,
        "lane_state": lane_state,
        "is_blank": contract.placeholder,
    }
    page = environment.get_template("page.html").render(
        overview=overview,
        open_groups=[group for group in overview.groups if not _is_closed(group)],
        closed_groups=[group for group in overview.groups if _is_closed(group)],
        block_lines=blocks.as_lines(overview.blocks)[1:],
        risks=sorted(risks.values(), key=lambda risk: risk.gate.day, reverse=True),
        version=__version__,
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
    )
    # The page is then the same whatever encoding the shell's redirection uses.
    return page.encode("ascii", "xmlcharrefreplace").decode("ascii")


def _asset(name: str) -> str:
    return files(_PACKAGE).joinpath(_ASSETS, name).read_text(encoding="ascii")


def _environment() -> Environment:
    return Environment(
        loader=PackageLoader(_PACKAGE, _ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _printable(value: object) -> object:
    """Autoescaping leaves control characters, and marks that turn the direction of text. Markup is our own."""
    if type(value) is str:
        return visible(value)
    return value


def _anchor(has_several_stores: bool, standing: Standing) -> str:
    """It stays the same from one day's page to the next, so that a link to a task lasts."""
    name = standing.item.id
    if has_several_stores:
        name = f"{standing.item.store}/{name}"
    return "task-" + quote(encode(name))


def _group_anchor(group: Group) -> str:
    return "milestone-" + quote(encode(group.path or group.title))


def _age(today: str, day: str) -> str:
    try:
        days = (date.fromisoformat(today) - date.fromisoformat(day)).days
    except ValueError:
        return ""
    if days <= 0:
        return "today"
    return count(days, "day")


def _is_closed(group: Group) -> bool:
    """A milestone stays in view until its own gate, and for as long as it has an open task."""
    has_open_work = len(group.done) < len(group.planned)
    return not has_open_work and group.status in CLOSED


def _hash(text: str) -> str:
    """The page's content security policy lets nothing run or load but what has this hash."""
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def trouble(standing: Standing) -> str:
    """What is wrong with it, in a word, or the empty string."""
    if standing.is_lane_unreadable:
        return "unreadable"
    if not standing.blockers or _is_draft(standing):
        return ""
    if standing.gate and standing.gate.stops:
        return "stopped"
    if standing.freshness in ("red", "stale"):
        return standing.freshness
    return "blocked"


def _is_draft(standing: Standing) -> bool:
    """What a contract lacks before its first freeze is only work to do."""
    if not standing.task or standing.freeze or standing.gate:
        return False
    return _OF_BEAT.get(standing.beat) in NOT_BEGUN


def stage_of(standing: Standing) -> Stage:
    if standing.item.state == DROPPED:
        return WITHDRAWN
    if trouble(standing):
        return BLOCKED
    if standing.is_finished:
        return DONE
    stage = _OF_BEAT.get(standing.beat, VERIFY)
    lane = standing.lane
    if lane and lane.state == AWAITS_MERGE:
        return MERGE
    if lane and lane.state == IN_PROGRESS and stage in NOT_BEGUN:
        return IN_A_LANE
    return stage


def by_stage(standings: Iterable[Standing]) -> dict[Stage, list[Standing]]:
    found = defaultdict(list)
    for standing in standings:
        found[stage_of(standing)].append(standing)
    return {stage: found[stage] for stage in IN_ORDER if stage in found}
