"""Signing a new stamp with the user's SSH key."""

import os
import secrets
from collections.abc import Sequence

from add_git import ssh_keygen
from add_git.bundle import edits, pins, signed_meaning
from add_git.bundle.authority import claimed
from add_git.bundle.node import Node
from add_git.bundle.signed_meaning import NONCE, SAW, SIGNATURE, SIGNED_AS
from add_git.bundle.stamps import Stamp
from add_git.commands.editor import NodeEditor
from add_git.errors import Failure
from add_git.frontmatter.values import Values
from add_git.git.repository import Repository
from add_git.load import config
from add_git.load.config import ListedSigner
from add_git.work import signature_rule

_LITERAL_KEY = "key::"
_GIVE_A_KEY = "add --key <path>, or set git's user.signingkey to your SSH key"


def with_signed_stamp(
    editor: NodeEditor, node: Node, stamp: Values, key: str | None, signers: Sequence[ListedSigner]
) -> Node:
    """`key` is the path that `--key` gave. Where the settings excuse `stamp_unsigned`, the stamp may stay unsigned."""
    claim = Stamp(stamp)
    why = signature_rule.not_entitled(claim, signers)
    if why:
        fix = f"have a signer with that authority run this, or first land an entry under `signers` in {config.FILE}"
        return _unsigned(editor, node, stamp, why, fix)
    key = key or _configured_key(editor.repo)
    if not key:
        why = f"a stamp at {claimed(claim)} authority must be signed, and no key is given"
        return _unsigned(editor, node, stamp, why, _GIVE_A_KEY)

    signed = _signed(editor, node, stamp, key)
    if not signature_rule.is_by_its_signer(editor.bundle.root, signed, signed.stamps[-1], signers):
        why = f"this is not a key that the base lists for {claim.text('by')} with {claimed(claim)} authority"
        return _unsigned(editor, node, stamp, why, f"{claim.text('by')} must run this, with --key <path>")
    return signed


def _unsigned(editor: NodeEditor, node: Node, stamp: Values, why: str, fix: str) -> Node:
    objection = editor.view.finding("stamp_unsigned", node.path, node.line("verified"), why, fix)
    editor.refuse_unless_excused(Stamp(stamp).act, [objection])
    return edits.with_stamp(node, stamp)


def _signed(editor: NodeEditor, node: Node, stamp: Values, key: str) -> Node:
    stamp = {**stamp, SIGNED_AS: pins.packed([node.slug]), NONCE: secrets.token_hex(12)}
    receipt = editor.bundle.receipt(node, Stamp(stamp))
    if receipt:
        stamp[SAW] = signed_meaning.of_receipt(receipt)
    # What is signed is the stamp as it will be read, since a reason may be spelled otherwise than it was given.
    written = edits.with_stamp(node, stamp)
    meaning = signed_meaning.of_stamp(editor.bundle.root, written, written.stamps[-1])
    return edits.with_stamp(node, {**stamp, SIGNATURE: _signature(meaning, key)})


def _configured_key(repo: Repository) -> str:
    """As git reads it: a path, or a public key that ssh-agent has."""
    value = repo.setting("user.signingkey") or ""
    if not value or value.startswith(_LITERAL_KEY):
        return value
    if value.startswith("ssh-") and " " in value:
        return _LITERAL_KEY + value
    return os.path.join(repo.root, os.path.expanduser(value))


def _signature(meaning: bytes, key: str) -> str:
    if key.startswith(_LITERAL_KEY):
        return ssh_keygen.sign_through_agent(meaning, key.removeprefix(_LITERAL_KEY))
    path = os.path.abspath(os.path.expanduser(key))
    if not os.path.isfile(path):
        # The value is not shown, since someone may have pasted a private key in place of its path.
        raise Failure("the signing key, from --key or git's user.signingkey, names no file", _GIVE_A_KEY)
    return ssh_keygen.sign(meaning, path)
