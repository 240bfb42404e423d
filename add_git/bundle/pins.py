"""What a freeze or a receipt pins, as words within one scalar: the engine reads no list inside a stamp."""

import re
from collections.abc import Iterable, Mapping

from add_git.base.text import decode, encode

SCOPE = "scope"
RAILS = "rails"
NEEDS = "needs"
FROZEN_KEYS = (SCOPE, RAILS, "sensitivity", "depth")

# A character that would end a word, or that YAML cannot hold, is written as `%` and two hex digits for each byte.
_UNSAFE = re.compile(r"""[\x00-\x20\x7f-\x9f\u2028\u2029\ufeff\udc80-\udcff%"\\]|^#""")
_ESCAPE = re.compile(r"(?:%[0-9A-F]{2})+")
_DIGEST = re.compile(r"sha256:[0-9a-f]+")


def are_in(stamp: Mapping[str, object]) -> bool:
    """Whether a freeze has pins. ADD's own engine also writes `scope`, but as a digest."""
    return SCOPE in stamp and not _DIGEST.fullmatch(str(stamp[SCOPE]))


def packed(words: Iterable[str]) -> str:
    return " ".join(_UNSAFE.sub(_escape, word) for word in words)


def unpacked(text: str) -> list[str]:
    return [_ESCAPE.sub(_unescape, word) for word in text.split(" ") if word]


def packed_needs(digests: Mapping[str, str]) -> str:
    return packed(f"{name}={digest}" for name, digest in digests.items())


def unpacked_needs(text: str) -> dict[str, str]:
    digests = {}
    for word in unpacked(text):
        name, _, digest = word.rpartition("=")
        digests[name] = digest
    return digests


def _escape(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in encode(match[0]))


def _unescape(match: re.Match[str]) -> str:
    return decode(bytes.fromhex(match[0].replace("%", "")))
