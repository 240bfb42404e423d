"""Whether a stamp's signature counts. The verbs, `verify` and the reviewer's summary all go by this."""

import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from add_git.base.errors import Failure
from add_git.base.text import decode, encode
from add_git.bundle import layout, pins, seals
from add_git.bundle.lifecycle import claimed, rank
from add_git.bundle.node import Node, Stamp
from add_git.bundle.seals import NONCE, SAW, SIGNATURE, SIGNED_AS
from add_git.work import bundle
from add_git.work.config import ListedSigner
from add_git.work.view import BundleView

# A signature that was made for a commit or a file is of no use in this namespace.
_NAMESPACE = "add-git-stamp"
_PRINCIPAL = "signer"
_BEGIN = "-----BEGIN SSH SIGNATURE-----"
_END = "-----END SSH SIGNATURE-----"
_INSTALL = "install OpenSSH 8.2 or later, such as Debian's openssh-client"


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
    if receipt and seals.receipt_digest(receipt) != stamp.text(SAW):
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
    meaning = seals.signed_text(root, node, stamp)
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
        rivals += change.target.nodes(bundle.mentioning(change.target, [stamp.text(NONCE)]))
    # Of the nodes that the change brings, the one that has the signed name is the original.
    has_signed_name = node.slug == _signed_slug(stamp)
    rivals += [other for other in change.nodes if not has_signed_name or other.slug == node.slug]

    own_paths = {node.path}
    before = change.before(node)
    if before:
        own_paths.add(before.node.path)
    return [other for other in rivals if other.path not in own_paths]


# Making and checking signatures with `ssh-keygen -Y`. Only that program ever opens a private key.


def sign(message: bytes, key_file: str) -> str:
    """The signature, as one word. If the file is a public key, ssh-agent must have the private one."""
    with TemporaryDirectory(prefix="add-git-") as folder:
        # The message is in a file so that the terminal stays free for a passphrase.
        message_file = Path(folder, "stamp")
        message_file.write_bytes(message)
        done = _ssh_keygen("sign", "-f", key_file, str(message_file))
        if done.returncode:
            fix = "give --key <path> of an SSH private key, or of a public one that `ssh-add -L` lists"
            raise Failure("ssh-keygen could not sign with this key", fix, *decode(done.stderr).strip().splitlines())
        armored = Path(folder, "stamp.sig").read_text(encoding="ascii")
    return "".join(armored.replace(_BEGIN, "").replace(_END, "").split())


def sign_through_agent(message: bytes, public_key: str) -> str:
    with TemporaryDirectory(prefix="add-git-") as folder:
        key_file = Path(folder, "key.pub")
        key_file.write_bytes(encode(f"{public_key}\n"))
        return sign(message, str(key_file))


def is_valid(message: bytes, signature: str, public_keys: Sequence[str]) -> bool:
    """Whether one of the keys made the signature. Each key is its type and its base64, with no options."""
    with TemporaryDirectory(prefix="add-git-") as folder:
        allowed = Path(folder, "allowed")
        allowed.write_bytes(encode("".join(f"{_PRINCIPAL} {key}\n" for key in public_keys)))
        armored = Path(folder, "stamp.sig")
        armored.write_bytes(encode(f"{_BEGIN}\n{signature}\n{_END}\n"))
        return (
            _ssh_keygen("verify", "-f", str(allowed), "-I", _PRINCIPAL, "-s", str(armored), stdin=message).returncode
            == 0
        )


# One command may judge a stamp several times, and each check starts a process.
_is_valid = cache(is_valid)


def _ssh_keygen(operation: str, *args: str, stdin: bytes | None = None) -> subprocess.CompletedProcess[bytes]:
    command = ["ssh-keygen", "-Y", operation, "-n", _NAMESPACE, *args]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise Failure(f"signed stamps need ssh-keygen, which cannot be started: {error.strerror}", _INSTALL) from None
    if b"option -- Y" in done.stderr:
        raise Failure("this ssh-keygen is too old for signatures", _INSTALL)
    return done
