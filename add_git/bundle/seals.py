"""The digests that a freeze stamp holds of a contract, and that evidence holds of what a task needs."""

from hashlib import sha256

from add_git.text import encode


def digest(text: str) -> str:
    return f"sha256:{sha256(encode(text)).hexdigest()[:16]}"
