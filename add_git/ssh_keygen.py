"""Making and checking signatures with `ssh-keygen -Y`. Only that program ever opens a private key."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from add_git.errors import Failure
from add_git.text import decode, encode

# A signature that was made for a commit or a file is of no use in this namespace.
_NAMESPACE = "add-git-stamp"
_PRINCIPAL = "signer"
_BEGIN = "-----BEGIN SSH SIGNATURE-----"
_END = "-----END SSH SIGNATURE-----"
_INSTALL = "install OpenSSH 8.2 or later, such as Debian's openssh-client"


def sign(message: bytes, key_file: str) -> str:
    """The signature, as one word. If the file is a public key, ssh-agent must have the private one."""
    with TemporaryDirectory(prefix="add-git-") as folder:
        # The message is in a file so that the terminal stays free for a passphrase.
        message_file = Path(folder, "stamp")
        message_file.write_bytes(message)
        done = _run("sign", "-f", key_file, str(message_file))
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
        return _run("verify", "-f", str(allowed), "-I", _PRINCIPAL, "-s", str(armored), stdin=message).returncode == 0


def _run(operation: str, *args: str, stdin: bytes | None = None) -> subprocess.CompletedProcess[bytes]:
    command = ["ssh-keygen", "-Y", operation, "-n", _NAMESPACE, *args]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise Failure(f"signed stamps need ssh-keygen, which cannot be started: {error.strerror}", _INSTALL) from None
    if b"option -- Y" in done.stderr:
        raise Failure("this ssh-keygen is too old for signatures", _INSTALL)
    return done
