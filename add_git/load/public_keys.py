"""Telling whether a text is an SSH public key, as a `.pub` file has it."""

from base64 import b64decode

_LENGTH_BYTES = 4
# How many fields a key of each type has, its type's name among them.
_FIELDS = {
    "ssh-ed25519": 2,
    "ssh-rsa": 3,
    "ecdsa-sha2-nistp256": 3,
    "ecdsa-sha2-nistp384": 3,
    "ecdsa-sha2-nistp521": 3,
    "sk-ssh-ed25519@openssh.com": 3,
    "sk-ecdsa-sha2-nistp256@openssh.com": 4,
}


def without_comment(text: str) -> str:
    """The key's type and its base64. It is empty if the text is no public key, or only part of one."""
    try:
        kind, encoded, *_ = text.split()
        fields = _fields(b64decode(encoded, validate=True))
    except ValueError:
        return ""
    if len(fields) != _FIELDS.get(kind) or fields[0] != kind.encode():
        return ""
    return f"{kind} {encoded}"


def _fields(data: bytes) -> list[bytes]:
    """Each field starts with its length."""
    fields = []
    while data:
        end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "big")
        if end > len(data):
            return []
        fields.append(data[_LENGTH_BYTES:end])
        data = data[end:]
    return fields
