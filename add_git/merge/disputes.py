"""What a person must decide, however cleanly its lines would merge."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from add_git.bundle import contract
from add_git.bundle.node import Node
from add_git.bundle.stamps import DECIDING_ACTS, SEALS, Stamp
from add_git.threeway import Sides

_SECTIONS_OF_TERM = {contract.BOUND_IDS: ("EDGES", "ASSUMPTIONS")}
"""Any other term of the contract has the name of its own key or section."""


class _Decision(NamedTuple):
    """What a stamp decided. Who decided, when, and on which run makes no difference."""

    act: str
    outcome: str = ""
    to: str = ""
    direction: str = ""
    binding: str = ""

    def __str__(self) -> str:
        if self.outcome:
            return f"{self.act} {self.outcome}"
        return self.act


def disputes(nodes: Sides[Node]) -> dict[str, str]:
    """The reason for each dispute, by lower-case frontmatter key or upper-case section."""
    ours = _decisions(nodes.ours, nodes)
    theirs = _decisions(nodes.theirs, nodes)
    found = _decision_disputes(ours, theirs)
    if nodes.ours.type == "Task":
        return _contract_disputes(nodes, we_gated=_has_gate(ours), they_gated=_has_gate(theirs)) | found
    return found


def own_stamps(side: Node, nodes: Sides[Node]) -> list[Stamp]:
    """The stamps that only this side has."""
    elsewhere: set[str] = set()
    for node in nodes:
        if node is not side:
            elsewhere.update(repr(stamp.values) for stamp in node.stamps)
    return [stamp for stamp in side.stamps if repr(stamp.values) not in elsewhere]


def _decisions(side: Node, nodes: Sides[Node]) -> list[_Decision]:
    """What only this side decided. The same decision twice in a row counts once."""
    decisions = [_decision(stamp) for stamp in own_stamps(side, nodes) if stamp.act in DECIDING_ACTS]
    return [decision for decision, _ in groupby(decisions)]


def _decision(stamp: Stamp) -> _Decision:
    if stamp.act in SEALS:
        return _Decision("freeze", direction=stamp.text("direction"), binding=stamp.text("binding"))
    return _Decision(stamp.act, outcome=stamp.outcome, to=stamp.text("to").lower())


def _has_gate(decisions: list[_Decision]) -> bool:
    return any(decision.act == "gate" for decision in decisions)


def _decision_disputes(ours: list[_Decision], theirs: list[_Decision]) -> dict[str, str]:
    shared_freezes = {decision for decision in ours if decision.act == "freeze"}.intersection(theirs)
    ours = [decision for decision in ours if decision not in shared_freezes]
    theirs = [decision for decision in theirs if decision not in shared_freezes]
    if not ours or not theirs or ours == theirs:
        return {}
    reason = f"the sides decided differently: {ours[-1]} against {theirs[-1]}"
    return {"verified": reason, "status": reason}


def _contract_disputes(nodes: Sides[Node], *, we_gated: bool, they_gated: bool) -> dict[str, str]:
    base, ours, theirs = nodes.map(contract.terms)
    differing = [name for name in base if ours[name] != theirs[name]]
    we_changed = _differ_in(differing, base, ours)
    they_changed = _differ_in(differing, base, theirs)
    if we_changed and they_changed:
        return _at_terms(differing, "both sides changed the contract")
    if (we_changed and they_gated) or (they_changed and we_gated):
        return _at_terms(differing, "one side changed the contract that the other gated")
    return {}


def _differ_in(names: list[str], one: Mapping[str, object], other: Mapping[str, object]) -> bool:
    return any(one[name] != other[name] for name in names)


def _at_terms(terms: list[str], reason: str) -> dict[str, str]:
    """The reason, under each key or section that holds one of these terms."""
    places: list[str] = []
    for term in terms:
        places.extend(_SECTIONS_OF_TERM.get(term, [term]))
    return dict.fromkeys(places, reason)
