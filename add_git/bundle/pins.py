"""What a freeze or a receipt pins, as words within one scalar: the engine reads no list inside a stamp."""

import re
from collections.abc import Iterable, Mapping

SCOPE, RAILS, NEEDS = "scope", "rails", "needs"
FROZEN_KEYS = (SCOPE, RAILS, "sensitivity", "depth")


def packed(words: Iterable[str]) -> str:
    return " ".join(re.sub(r"""[\x00-\x20\x7f%"\\]|^#""", lambda char: f"%{ord(char[0]):02X}", word) for word in words)


def unpacked(text: str) -> list[str]:
    return [re.sub(r"%([0-7][0-9A-F])", lambda code: chr(int(code[1], 16)), word) for word in text.split(" ") if word]


def packed_needs(digests: Mapping[str, str]) -> str:
    return packed(f"{name}={digest}" for name, digest in digests.items())


def unpacked_needs(text: str) -> dict[str, str]:
    return {name: digest for name, _, digest in (word.rpartition("=") for word in unpacked(text))}
