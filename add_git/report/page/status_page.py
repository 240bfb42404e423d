"""Filling the page's template."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import date
from functools import partial
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from add_git import __version__
from add_git.bundle import contract
from add_git.bundle.node import CLOSED
from add_git.code.reported import ABSENT, FAILED, PASSED
from add_git.commands.overview.groups import Group
from add_git.commands.overview.whole_plan import Overview
from add_git.commands.standing import Standing
from add_git.report import blocks_text
from add_git.report.escaping import visible
from add_git.report.page import graph_layout, stages
from add_git.report.page.drawn_group import drawing
from add_git.report.status_text import lane_state
from add_git.text import count, encode

_PACKAGE = "add_git.report.page"
_ASSETS = "assets"
_OUTCOME_CLASSES = {PASSED: "passed", FAILED: "failed", ABSENT: "warning"}


def as_html(overview: Overview) -> str:
    by_id = {(standing.item.store, standing.item.id): standing for standing in overview.standings}
    risks = {risk.path: risk for group in overview.groups for risk in group.risks}
    style = _asset("page.css")
    script = _asset("page.js")
    environment = _environment()
    environment.globals |= {
        "stages": stages,
        "box": {"width": graph_layout.BOX_WIDTH, "height": graph_layout.BOX_HEIGHT},
        "by_id": by_id,
        "by_path": {standing.item.path: standing for standing in overview.standings},
        "anchor": partial(_anchor, len({standing.item.store for standing in overview.standings}) > 1),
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
        blocked=_blocked(overview.standings),
        block_lines=blocks_text.as_lines(overview.blocks)[1:],
        risks=sorted(risks.values(), key=lambda risk: risk.gate.day, reverse=True),
        version=__version__,
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
    )
    # The page is then the same whatever encoding the shell's redirection uses.
    return page.encode("ascii", "xmlcharrefreplace").decode("ascii")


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


def _asset(name: str) -> str:
    return files(_PACKAGE).joinpath(_ASSETS, name).read_text(encoding="ascii")


def _hash(text: str) -> str:
    """The page's content security policy lets nothing run or load but what has this hash."""
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _anchor(has_several_stores: bool, standing: Standing) -> str:
    """It stays the same from one day's page to the next, so that a link to a task lasts."""
    name = standing.item.id
    if has_several_stores:
        name = f"{standing.item.store}/{name}"
    return "task-" + quote(encode(name))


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


def _blocked(standings: Sequence[Standing]) -> list[Standing]:
    return [standing for standing in standings if standing.waits_for or standing.blockers]
