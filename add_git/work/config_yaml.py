"""Reading the text of the settings file. Every mistake is reported with its line, and the rest is still read."""

import posixpath
import re
from base64 import b64decode
from collections.abc import Callable
from typing import Any

import yaml

from add_git.base.catalog import CATALOG
from add_git.base.errors import Failure
from add_git.base.finding import ERROR, INFO, OFF, WARN
from add_git.base.text import decode, plain, suggestion
from add_git.bundle import values
from add_git.bundle.globs import MAX_LENGTH
from add_git.bundle.lifecycle import LADDER
from add_git.bundle.refs import leaves

MAX_BYTES = 1_000_000
# In the indent, after a dash, or after the colon of a key.
_ODD_SPACE_IN_SYNTAX = re.compile(rf"[ -]*(?:\w+:)?{values.ODD_SPACE}")
_WAIVER_KEYS = ["code", "path", "reason"]
_SIGNER_KEYS = ["name", "authority", "key"]

_LENGTH_BYTES = 4
# How many fields a key of each type has, its type's name among them.
_FIELDS_BY_KEY_TYPE = {
    "ssh-ed25519": 2,
    "ssh-rsa": 3,
    "ecdsa-sha2-nistp256": 3,
    "ecdsa-sha2-nistp384": 3,
    "ecdsa-sha2-nistp521": 3,
    "sk-ssh-ed25519@openssh.com": 3,
    "sk-ecdsa-sha2-nistp256@openssh.com": 4,
}


def parse(file: str, data: bytes) -> tuple[dict[str, Any], list[Failure]]:
    """The settings that the file gives, by key, and its problems."""
    if len(data) > MAX_BYTES:
        return {}, [Failure(f"{file}:1: it is larger than {MAX_BYTES:,} bytes", "shorten it")]
    text = decode(data)
    settings, problems = _read(file, text)
    return settings, _pasted_spaces(file, text) or problems


def _pasted_spaces(file: str, text: str) -> list[Failure]:
    """YAML takes such a space for a letter, and then complains of another line, or of none."""
    problems = []
    for number, line in enumerate(plain(text).split("\n"), 1):
        if _ODD_SPACE_IN_SYNTAX.match(line):
            problems.append(Failure(f"{file}:{number}: {values.odd_space_complaint(line)}", values.ODD_SPACE_FIX))
    return problems


def _read(file: str, text: str) -> tuple[dict[str, Any], list[Failure]]:
    try:
        document = yaml.compose(text, yaml.BaseLoader)
    except RecursionError:
        return {}, [Failure(f"{file}:1: its lists or maps are nested too deep", "remove the extra levels")]
    except yaml.YAMLError as error:
        return {}, [_not_yaml(file, error)]
    if document is None:
        return {}, []
    reader = _Reader(file)
    return reader.settings(document), reader.problems


def _not_yaml(file: str, error: yaml.YAMLError) -> Failure:
    mark = getattr(error, "problem_mark", None)
    line = mark.line + 1 if mark else 1
    problem = getattr(error, "problem", None) or "save it as UTF-8"
    return Failure(f"{file}:{line}: not valid YAML: {problem}", "correct it")


def _items(node: yaml.Node) -> list[yaml.Node]:
    """A list of one item may be written bare."""
    if isinstance(node, yaml.SequenceNode):
        return list(node.value)
    if node.value:
        return [node]
    return []


class _Reader:
    """Walks PyYAML's nodes, which know their lines. A value that is wrong is reported and read as empty."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.problems: list[Failure] = []

    def settings(self, document: yaml.Node) -> dict[str, Any]:
        readers: dict[str, Callable[[yaml.Node], Any]] = {
            "bundles": self._bundles,
            "trunk": self._text,
            "compiled": self._compiled,
            "draft_branches": self._texts,
            "ignore": self._texts,
            "policy": self._policy,
            "shared": self._shared,
            "critical_tests": self._critical_tests,
            "severity": self._severities,
            "waivers": self._waivers,
            "signers": self._signers,
        }
        settings = {}
        for key, node in self._pairs(document, "key", list(readers)).items():
            value = readers[key](node)
            # An empty value leaves the default, except that a team may have no draft branches.
            if value or key == "draft_branches":
                settings[key] = value
        return settings

    def _bundles(self, node: yaml.Node) -> tuple[str, ...]:
        paths = filter(None, map(self._path, _items(node)))
        return tuple(dict.fromkeys(paths))

    def _compiled(self, node: yaml.Node) -> str:
        return self._choice(node, "value", ["always", "trunk"])

    def _policy(self, node: yaml.Node) -> str:
        return self._choice(node, "policy", ["advisory", "required"])

    def _shared(self, node: yaml.Node) -> tuple[str, ...]:
        return tuple(filter(None, map(self._shared_entry, _items(node))))

    def _shared_entry(self, node: yaml.Node) -> str:
        entry = self._text(node)
        has_no_name = not entry.strip("*?/\\.")
        if entry and has_no_name:
            message = f"`{entry}` matches every path, so no scope or receipt would count"
            self._report(node, message, "list the files that all tasks change, such as CHANGELOG.md")
            return ""
        return self._glob(node)

    def _critical_tests(self, node: yaml.Node) -> tuple[tuple[str, int], ...]:
        entries = []
        for item in _items(node):
            entry = self._glob(item)
            if "::" in entry:
                self._report(item, f"`{entry}` names a test, and only whole files are selected", "give its file")
            elif entry:
                entries.append((entry, item.start_mark.line + 1))
        return tuple(entries)

    def _severities(self, node: yaml.Node) -> tuple[tuple[str, str], ...]:
        severities = []
        for code, value in self._pairs(node, "code", list(CATALOG)).items():
            level = self._choice(value, "severity", [ERROR, WARN, INFO, OFF])
            if level:
                severities.append((code, level))
        return tuple(severities)

    def _waivers(self, node: yaml.Node) -> list[tuple[str, str, str]]:
        return list(filter(None, map(self._waiver, _items(node))))

    def _waiver(self, node: yaml.Node) -> tuple[str, str, str] | None:
        pairs = self._pairs(node, "key", _WAIVER_KEYS)
        missing = [key for key in _WAIVER_KEYS if key not in pairs or not self._text(pairs[key])]
        if missing:
            message = f"this waiver has no {' and no '.join(missing)}"
            self._report(node, message, "give it a code, a path and a reason")
            return None
        code = self._choice(pairs["code"], "code", list(CATALOG))
        return code, self._glob(pairs["path"]), self._text(pairs["reason"])

    def _signers(self, node: yaml.Node) -> list[tuple[str, str, str]]:
        return list(map(self._signer, _items(node)))

    def _signer(self, node: yaml.Node) -> tuple[str, str, str]:
        """A malformed entry stays, and signs nothing. Without it the list might be empty, and signing off."""
        pairs = self._pairs(node, "key", _SIGNER_KEYS)
        missing = [key for key in _SIGNER_KEYS if key not in pairs or not self._text(pairs[key])]
        if missing:
            message = f"this signer has no {' and no '.join(missing)}"
            self._report(node, message, "give it a name, an authority and a key")
            return "", "", ""
        authority = self._choice(pairs["authority"], "authority", list(LADDER))
        return self._text(pairs["name"]), authority, self._public_key(pairs["key"])

    def _public_key(self, node: yaml.Node) -> str:

        key = _key_without_comment(self._text(node))
        if not key:
            # The text is not shown, since it may be a private key.
            self._report(node, "this is not an SSH public key", "paste the whole line of the key's .pub file")
        return key

    def _pairs(self, node: yaml.Node, what: str, known: list[str]) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            if node.value:
                self._report(node, "this must be a map", "write it as `key: value` lines")
            return {}
        pairs: dict[str, yaml.Node] = {}
        for key, value in node.value:
            name = self._choice(key, what, known)
            if name in pairs:
                self._report(key, f"`{name}` is given twice", "keep one")
            elif name:
                pairs[name] = value
        return pairs

    def _choice(self, node: yaml.Node, what: str, known: list[str]) -> str:
        word = self._text(node).lower()
        if word in known:
            return word
        fix = f"use one of {', '.join(known)}"
        if what == "code":
            fix = "add-git explain lists the codes"
        self._report(node, f"unknown {what} `{word}`{suggestion(word, known)}", fix)
        return ""

    def _glob(self, node: yaml.Node) -> str:
        path = self._path(node)
        if len(path) > MAX_LENGTH:
            self._report(node, f"this path is longer than {MAX_LENGTH:,} characters", "shorten it")
            return ""
        return path

    def _path(self, node: yaml.Node) -> str:
        path = posixpath.normpath(self._text(node).replace("\\", "/"))
        if path == "." or leaves(path):
            self._report(node, f"`{path}` is not a path below the repository's root", "write it as git shows it")
            return ""
        return path

    def _texts(self, node: yaml.Node) -> tuple[str, ...]:
        return tuple(filter(None, map(self._text, _items(node))))

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            self._report(node, "this must be one value, not a list or a map", "write a single value")
            return ""
        return str(node.value).strip()

    def _report(self, node: yaml.Node, message: str, fix: str) -> None:
        self.problems.append(Failure(f"{self.file}:{node.start_mark.line + 1}: {message}", fix))


# SSH public keys, as a `.pub` file has them


def _key_without_comment(text: str) -> str:
    """The key's type and its base64. It is empty if the text is no public key, or only part of one."""
    try:
        kind, encoded, *_ = text.split()
        fields = _key_fields(b64decode(encoded, validate=True))
    except ValueError:
        return ""
    if len(fields) != _FIELDS_BY_KEY_TYPE.get(kind) or fields[0] != kind.encode():
        return ""
    return f"{kind} {encoded}"


def _key_fields(data: bytes) -> list[bytes]:
    """Each field starts with its length."""
    fields = []
    while data:
        end = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "big")
        if end > len(data):
            return []
        fields.append(data[_LENGTH_BYTES:end])
        data = data[end:]
    return fields
