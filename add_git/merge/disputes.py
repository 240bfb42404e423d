"""What a person must decide, however cleanly its lines would merge."""

from add_git.bundle import contract
from add_git.bundle.node import Node
from add_git.bundle.stamps import SEALS, Stamp
from add_git.threeway import Sides

_DECISIVE = (*SEALS, "gate", "reopen", "drop", "done")
_PLACES = {contract.BOUND_IDS: ("EDGES", "ASSUMPTIONS")}


def own_stamps(side: Node, nodes: Sides[Node]) -> list[Stamp]:
    """Those that only this side has."""
    others = {repr(stamp.values) for node in nodes if node is not side for stamp in node.stamps}
    return [stamp for stamp in side.stamps if repr(stamp.values) not in others]


def _decisions(side: Node, nodes: Sides[Node]) -> list[tuple[str, ...]]:
    """Who decided, when, and on which run, makes no difference."""
    decisions = [
        ("freeze", stamp.text("direction"), stamp.text("binding"))
        if stamp.act in SEALS
        else (stamp.act, stamp.outcome, stamp.text("to").lower())
        for stamp in own_stamps(side, nodes)
        if stamp.act in _DECISIVE
    ]
    return [each for each, following in zip(decisions, [*decisions[1:], ()], strict=False) if each != following]


def disputes(nodes: Sides[Node]) -> dict[str, str]:
    """The reason, by lower-case frontmatter key or upper-case section."""
    ours, theirs = _decisions(nodes.ours, nodes), _decisions(nodes.theirs, nodes)
    found = _of_contract(nodes, ours, theirs) if nodes.ours.type == "Task" else {}
    alike = {each for each in ours if each[0] == "freeze" and each in theirs}
    ours, theirs = ([each for each in side if each not in alike] for side in (ours, theirs))
    if ours and theirs and ours != theirs:
        said = (" ".join(filter(None, side[-1][: 1 if side[-1][0] == "freeze" else 2])) for side in (ours, theirs))
        found |= dict.fromkeys(("verified", "status"), "the sides decided differently: " + " against ".join(said))
    return found


def _of_contract(nodes: Sides[Node], ours: list[tuple[str, ...]], theirs: list[tuple[str, ...]]) -> dict[str, str]:
    terms = nodes.map(contract.terms)
    differing = [name for name in terms.base if terms.ours[name] != terms.theirs[name]]
    we_changed, they_changed = (any(side[name] != terms.base[name] for name in differing) for side in terms[1:])
    we_gated, they_gated = (any(each[0] == "gate" for each in side) for side in (ours, theirs))
    if we_changed and they_changed:
        reason = "both sides changed the contract"
    elif (we_changed and they_gated) or (they_changed and we_gated):
        reason = "one side changed the contract that the other gated"
    else:
        return {}
    return {place: reason for name in differing for place in _PLACES.get(name, (name,))}
