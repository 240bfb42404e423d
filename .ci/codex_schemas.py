"""Copies the JSON schemas in Codex's program to a folder. Arguments: its npm archive, and the folder."""

import json
import re
import sys
import tarfile
from pathlib import Path

PROGRAM = "package/vendor/x86_64-unknown-linux-musl/bin/codex"
# Each is indented, so only its own last brace starts a line.
SCHEMA = re.compile(rb'\{\n  "\$schema".*?\n\}', re.S)

archive, folder = map(Path, sys.argv[1:])
with tarfile.open(archive) as package:
    program = package.extractfile(PROGRAM).read()
folder.mkdir()
for schema in SCHEMA.findall(program):
    title = json.loads(schema)["title"]
    (folder / f"{title}.json").write_bytes(schema)
