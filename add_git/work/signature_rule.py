"""Whether a stamp's signature counts. The verbs, `verify` and the reviewer's summary all go by this."""

from collections.abc import Sequence
from functools import cache

from add_git import ssh_keygen
from add_git.bundle import layout, pins, signed_meaning
from add_git.bundle.authority import claimed, rank
from add_git.bundle.node import Node
from add_git.bundle.signed_meaning import NONCE, SAW, SIGNATURE, SIGNED_AS
from add_git.bundle.stamps import Stamp
from add_git.load import referrers
from add_git.load.config import ListedSigner
from add_git.work.view import BundleView

# One command may judge a stamp several times, and each check starts a process.
_is_valid = cache(ssh_keygen.is_valid)


def objection(view: BundleView, node: Node, stamp: Stamp, signers: Sequence[ListedSigner]) -> str:
    """Why the stamp does not count as signed. It is empty if the stamp does."""
    why = not_entitled(stamp, signers)
    if why:
        return why
    if not stamp.text(SIGNATURE):
        return "it has no signature"
    if not is_by_its_signer(view.bundle.root, node, stamp, signers):
        return f"its signature is not {stamp.text('by')}'s, or was made for another verdict, seal or place"
    receipt = view.bundle.receipt(node, stamp)
    if receipt and signed_meaning.of_receipt(receipt) != stamp.text(SAW):
        return f"{receipt.name} is not the run that was signed"
    return _made_for_another(view, node, stamp) or _stands_elsewhere(view, node, stamp)


def not_entitled(stamp: Stamp, signers: Sequence[ListedSigner]) -> str:
    """Why no signature could make the stamp count. It is empty if one could."""
    name = stamp.text("by")
    if not any(signer.name == name for signer in signers):
        return f"the base lists no signer named `{name}`"
    if not _keys_for(stamp, signers):
        return f"the base lists no key of {name} with {claimed(stamp)} authority"
    return ""


def is_by_its_signer(root: str, node: Node, stamp: Stamp, signers: Sequence[ListedSigner]) -> bool:
    meaning = signed_meaning.of_stamp(root, node, stamp)
    return _is_valid(meaning, stamp.text(SIGNATURE), _keys_for(stamp, signers))


def has_copy(node: Node, stamp: Stamp) -> bool:
    """The nonce decides, since one signature can be spelled in several ways."""
    return any(other.text(NONCE) == stamp.text(NONCE) for other in node.stamps)


def _keys_for(stamp: Stamp, signers: Sequence[ListedSigner]) -> tuple[str, ...]:
    named = [signer for signer in signers if signer.name == stamp.text("by") and signer.key]
    return tuple(signer.key for signer in named if rank(signer.authority) >= rank(claimed(stamp)))


def _signed_slug(stamp: Stamp) -> str:
    return "".join(pins.unpacked(stamp.text(SIGNED_AS)))


def _made_for_another(view: BundleView, node: Node, stamp: Stamp) -> str:
    """A task of another name is the same task, renamed, only if the name that was signed is gone."""
    slug = _signed_slug(stamp)
    if slug == node.slug:
        return ""
    paths = [path for path in view.bundle.files if layout.slug(path) == slug and not layout.record_owner(path)]
    is_still_there = any(other.type == "Task" for other in view.bundle.nodes(paths))
    # A milestone has no seal, so only its name says what was approved.
    if is_still_there or node.type != "Task":
        return f"its signature was made for {slug}"
    return ""


def _stands_elsewhere(view: BundleView, node: Node, stamp: Stamp) -> str:
    """A signature counts only where it first stands."""
    if any(earlier.text(NONCE) == stamp.text(NONCE) for earlier in node.stamps[: stamp.position]):
        return "its signature is that of an earlier stamp"
    for other in _rivals(view, node, stamp):
        if has_copy(other, stamp):
            return f"its signature also stands in {other.path}"
    return ""


def _rivals(view: BundleView, node: Node, stamp: Stamp) -> list[Node]:
    """The other nodes that may have had a new stamp first."""
    change = view.change
    if change is None or not change.is_new(node, stamp):
        return []
    rivals = []
    if change.target.snapshot.commit:
        rivals += change.target.nodes(referrers.mentioning(change.target, [stamp.text(NONCE)]))
    # Of the nodes that the change brings, the one that has the signed name is the original.
    has_signed_name = node.slug == _signed_slug(stamp)
    rivals += [other for other in change.nodes if not has_signed_name or other.slug == node.slug]

    own_paths = {node.path}
    before = change.before(node)
    if before:
        own_paths.add(before.node.path)
    return [other for other in rivals if other.path not in own_paths]
