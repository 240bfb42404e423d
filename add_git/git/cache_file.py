"""A JSON file in the repository's cache folder, with a checksum that tells when it is damaged or out of date."""

import json
from typing import Any
from zlib import crc32

from add_git.base import disk


def read(file: str, seed: int) -> Any:
    """The first line is a checksum of the rest. Its seed differs between versions, bundles and summaries."""
    with open(file, "rb") as source:
        checksum = int(source.readline())
        data = source.read()
    if checksum != crc32(data, seed):
        raise ValueError("damaged")
    return json.loads(data)


def write(file: str, seed: int, value: object) -> None:
    text = json.dumps(value, separators=(",", ":"))
    checksum = crc32(text.encode(), seed)
    disk.write(file, f"{checksum}\n{text}")
