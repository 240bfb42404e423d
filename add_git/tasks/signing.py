"""Who a new stamp is from, and signing it with their SSH key where that is needed."""

import datetime
import os
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from add_git.base.errors import Failure, Refusal
from add_git.bundle import edits, pins, seals
from add_git.bundle.lifecycle import HUMAN, PROCESS, claimed, is_above_process, rank
from add_git.bundle.node import Node, Stamp
from add_git.bundle.seals import NONCE, SAW, SIGNATURE, SIGNED_AS
from add_git.bundle.values import Values
from add_git.git.repository import Repository
from add_git.tasks.editor import NodeEditor
from add_git.work import config, signatures
from add_git.work.config import ListedSigner

_LITERAL_KEY = "key::"
_GIVE_A_KEY = "add --key <path>, or set git's user.signingkey to your SSH key"


class Unsigned(Refusal):
    """A stamp lacks the name or the authority that it needs."""


class Signer(NamedTuple):
    by: str | None = None
    authority: str | None = None
    key: str | None = None
    """The path of an SSH key."""

    def has(self, least: str) -> bool:
        """Whether it claims at least this authority."""
        return rank(self.authority or PROCESS) >= rank(least)

    @property
    def options(self) -> list[str]:
        """As they were given on the command line."""
        words = []
        if self.by:
            words += ["--by", self.by]
        if self.authority:
            words += ["--authority", self.authority]
        if self.key:
            words += ["--key", self.key]
        return words


def today() -> str:
    return datetime.date.today().isoformat()


def new_stamp(repo: Repository, act: str, slug: str, signer: Signer, least: str = PROCESS) -> Values:
    """The keys that every stamp has. Only at process authority may git's user name stand in for `--by`."""
    claimed = signer.authority or PROCESS
    if not signer.has(least):
        why = f"its floor is {least}, which is never assumed"
        if signer.authority:
            why = f"its floor is {least}, above {claimed}"
        fix = f"have someone with that authority add --by <name> --authority {least}"
        if least == HUMAN:
            fix = "a person must run this, with --by <name> --authority human; an agent stops here and asks one"
        raise Unsigned(f"cannot {act} {slug}: {why}", fix)

    name = (signer.by or "").strip()
    if not name and claimed == PROCESS:
        name = repo.setting("user.name") or ""
    if not name:
        raise Unsigned(f"cannot {act} {slug}: a stamp at {claimed} authority needs a name", "add --by <name>")
    return {"by": name, "at": today(), "act": act, "authority": claimed}


def stamped(editor: NodeEditor, node: Node, stamp: Values, signer: Signer) -> Node:
    """The node with one more stamp. That is signed if it is above process and the base lists signers."""
    if not is_above_process(Stamp(stamp)):
        return edits.with_stamp(node, stamp)
    signers = editor.view.signers
    if not signers:
        if signer.key:
            editor.warnings.append("the stamp is not signed, since the base lists no signers")
        return edits.with_stamp(node, stamp)

    return _with_signed_stamp(editor, node, stamp, signer.key, signers)


def _with_signed_stamp(
    editor: NodeEditor, node: Node, stamp: Values, key: str | None, signers: Sequence[ListedSigner]
) -> Node:
    """`key` is the path that `--key` gave. Where the settings excuse `stamp_unsigned`, the stamp may stay unsigned."""
    claim = Stamp(stamp)
    why = signatures.not_entitled(claim, signers)
    if why:
        fix = f"have a signer with that authority run this, or first land an entry under `signers` in {config.FILE}"
        return _unsigned(editor, node, stamp, why, fix)
    key = key or _configured_key(editor.repo)
    if not key:
        why = f"a stamp at {claimed(claim)} authority must be signed, and no key is given"
        return _unsigned(editor, node, stamp, why, _GIVE_A_KEY)

    signed = _signed(editor, node, stamp, key)
    if not signatures.is_by_its_signer(editor.bundle.root, signed, signed.stamps[-1], signers):
        why = f"this is not a key that the base lists for {claim.text('by')} with {claimed(claim)} authority"
        return _unsigned(editor, node, stamp, why, f"{claim.text('by')} must run this, with --key <path>")
    return signed


def _unsigned(editor: NodeEditor, node: Node, stamp: Values, why: str, fix: str) -> Node:
    objection = editor.view.finding("stamp_unsigned", node.path, node.line("verified"), why, fix)
    editor.refuse_unless_excused(Stamp(stamp).act, [objection])
    return edits.with_stamp(node, stamp)


def _configured_key(repo: Repository) -> str:
    """As git reads it: a path, or a public key that ssh-agent has."""
    value = repo.setting("user.signingkey") or ""
    if not value or value.startswith(_LITERAL_KEY):
        return value
    if value.startswith("ssh-") and " " in value:
        return _LITERAL_KEY + value
    return os.path.join(repo.root, os.path.expanduser(value))


def _signed(editor: NodeEditor, node: Node, stamp: Values, key: str) -> Node:
    stamp = {**stamp, SIGNED_AS: pins.packed([node.slug]), NONCE: secrets.token_hex(12)}
    receipt = editor.bundle.receipt(node, Stamp(stamp))
    if receipt:
        stamp[SAW] = seals.receipt_digest(receipt)
    # What is signed is the stamp as it will be read, since a reason may be spelled otherwise than it was given.
    written = edits.with_stamp(node, stamp)
    meaning = seals.signed_text(editor.bundle.root, written, written.stamps[-1])
    return edits.with_stamp(node, {**stamp, SIGNATURE: _signature(meaning, key)})


def _signature(meaning: bytes, key: str) -> str:
    if key.startswith(_LITERAL_KEY):
        return signatures.sign_through_agent(meaning, key.removeprefix(_LITERAL_KEY))
    path = os.path.abspath(os.path.expanduser(key))
    if not os.path.isfile(path):
        # The value is not shown, since someone may have pasted a private key in place of its path.
        raise Failure("the signing key, from --key or git's user.signingkey, names no file", _GIVE_A_KEY)
    return signatures.sign(meaning, path)
