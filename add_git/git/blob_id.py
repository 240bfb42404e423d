"""Whether some bytes are those that a blob id stands for."""

import hashlib

_SHA1_DIGITS = 40


def is_id_of(blob: str, data: bytes) -> bool:
    if len(blob) == _SHA1_DIGITS:
        found = hashlib.sha1(usedforsecurity=False)
    else:
        found = hashlib.sha256()
    found.update(b"blob %d\0" % len(data))
    found.update(data)
    return found.hexdigest() == blob
