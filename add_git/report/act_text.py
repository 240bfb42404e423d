"""A freeze or a gate in markdown: the name that it claims, beside the one that git recorded."""

from collections.abc import Mapping

from add_git.commands.review.acts import Act
from add_git.git.committers import Committer
from add_git.report.markup import escaped

Committers = Mapping[str, Committer]

_PAST_TENSE = {"freeze": "frozen", "refreeze": "frozen again", "reopen": "reopened", "drop": "dropped"}
_SIGNATURE = {True: ", signed", False: ", not signed", None: ""}


def described(act: Act, committers: Committers) -> str:
    """Such as "frozen by ann (human), committed by Bob in 1a2b3c4d5e"."""
    text = _PAST_TENSE.get(act.name, act.name)
    if act.authority:
        text += f" by {act.by or 'no one named'} ({act.authority}{_SIGNATURE[act.is_signed]})"
    text += f", {_commit(act, committers)}"
    if act.reason:
        text += f". Reason: {act.reason}"
    return escaped(text)


def _commit(act: Act, committers: Committers) -> str:
    if not act.commit and act.authority:
        return "not committed yet"
    if not act.commit:
        return "in no verify commit"
    committer = committers[act.commit]
    text = f"committed by {committer.name} in {act.commit[:10]}"
    if committer.author != committer.name:
        text += f" (author: {committer.author})"
    return text
