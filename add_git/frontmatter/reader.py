"""The frontmatter reader: the nearly-YAML of real bundles, with the lines that each value spans."""

import re
from textwrap import dedent
from typing import NamedTuple

from add_git.errors import Failure
from add_git.frontmatter import inline, pyyaml
from add_git.frontmatter.markers import is_marker
from add_git.frontmatter.values import Value, Values, as_map, check_depth, spelled

_KEY = re.compile(r"""(?:([A-Za-z_][\w-]*+):|"([^"]*)" *:|'([^']*)' *:|([^\s#"'\[{:-][^:]*+):(?=\s|$))\s*""")
_SURE_KEY = re.compile(r"""(["']?)[A-Za-z_][\w-]*+\1:(?:\s|$)""")
_BLOCK_SCALAR = re.compile(r"[|>][-+1-9]{0,2}(?:\s+#.*)?")
_ANCHOR_OR_TAG = re.compile(r"(?:&[\w-]+|!!\w+)(?:\s|$)")


class Span(NamedTuple):
    """Lines `start` up to `end`, counted from 0."""

    start: int
    end: int


class Field(NamedTuple):
    key: str
    value: Value
    span: Span
    items: list[Span]
    """Where each item stands, if the value is a block list."""


class Frontmatter(NamedTuple):
    fields: list[Field]
    body_start: int
    """The first line after the closing fence; 0 if the file opens no frontmatter."""
    problem: Failure | None


class _NeedsPyYAML(Exception):
    pass


def read(lines: list[str]) -> Frontmatter:
    """Read a file's frontmatter. A problem is returned, with every field that could be read."""
    if lines[0].rstrip() != "---":
        return Frontmatter([], 0, _why_absent(lines))
    end = next((at for at in range(1, len(lines)) if lines[at].startswith("---") and lines[at].rstrip() == "---"), 0)
    if not end:
        return Frontmatter([], 1, Failure("the frontmatter is never closed", "end it with a line `---`", line=1))
    reader = _Reader(lines, end)
    return Frontmatter(reader.fields(), end + 1, reader.problem)


def _why_absent(lines: list[str]) -> Failure:
    if "\0" in lines[0]:
        return Failure("the file is UTF-16 or binary", "save it as UTF-8", line=1)
    if lines[0].startswith("---\r"):
        return Failure("its lines end in a bare CR", "save it with LF or CRLF line ends", line=1)
    if next((line.strip() for line in lines if line.strip()), "") == "---":
        return Failure("white space comes before the opening `---`", "make `---` the very first line", line=1)
    return Failure("the file has no frontmatter", "start it with the lines `---`, `type: <Type>` and `---`", line=1)


def _is_item(text: str) -> bool:
    return text[:2] in ("- ", "-", "-\t")


class _Reader:
    def __init__(self, lines: list[str], end: int) -> None:
        self.lines = lines
        self.end = end
        self.problem: Failure | None = None
        self.texts = [line.strip(" \t") for line in lines[:end]]
        # Blank and comment lines belong to no level.
        self.indents = {at: lines[at].find(text[0]) for at, text in enumerate(self.texts) if text and text[0] != "#"}
        self.document: Values | None = None

    def fields(self) -> list[Field]:
        fields = []
        for rows in self._top_level():
            try:
                fields.append(self._field(rows))
            except Failure as problem:
                problem.line = problem.line or rows[0] + 1
                self.problem = self.problem or problem
        return fields

    def _top_level(self) -> list[list[int]]:
        """The lines of each field. The engine leaves a command's or a reason's later lines unindented."""
        groups: list[list[int]] = []
        rows = list(self.indents)[1:]
        margin = self.indents[rows[0]] if rows else 0
        for at in rows:
            if groups and (self.indents[at] > margin or self._continues(groups[-1], at)):
                groups[-1].append(at)
            else:
                groups.append([at])
        return groups

    def _continues(self, rows: list[int], at: int) -> bool:
        head, text = self.texts[rows[0]], self.texts[at]
        if is_marker(text):
            return False
        if head.startswith('computation: "') and not text.startswith("receipt:"):
            return len(rows) > 1 or head.count('"') == 1 or not _SURE_KEY.match(text)
        if head.startswith("test_cmd:"):
            return not _SURE_KEY.match(text)
        return not _KEY.match(text) or (head == "verified:" and text.endswith('" }'))

    def _field(self, rows: list[int]) -> Field:
        key, head = self._key(rows[0], self.texts[rows[0]])
        span = Span(rows[0], rows[-1] + 1)
        items: list[Span] = []
        if _BLOCK_SCALAR.fullmatch(head):
            span = Span(span.start, self._block_scalar_end(rows[0]))
        elif len(rows) > 1 and key in ("computation", "test_cmd") and min(map(self.indents.__getitem__, rows[1:])) == 0:
            command = "\n".join([head, *self.lines[span.start + 1 : span.end]])
            return Field(key, command[1:-1] if key == "computation" else command, span, items)
        try:
            value = self._value(head, rows, 0, items)
        except _NeedsPyYAML:
            value = self._by_pyyaml(key, head)
        return Field(key, value, span, items)

    def _by_pyyaml(self, key: str, head: str) -> Value:
        if self.document is None:
            self.document = as_map(pyyaml.load("\n".join(["", *self.lines[1 : self.end], ""])))
        return self.document.get(key, head)

    def _key(self, at: int, text: str) -> tuple[str, str]:
        if key := _KEY.match(text):
            return key[key.lastindex or 0].rstrip(), text[key.end() :]
        if is_marker(text):
            raise Failure("a merge left conflict markers in the frontmatter", "keep one side, or both", line=at + 1)
        raise Failure("this line is not `key: value`", "give it a key, indent it or remove it", line=at + 1)

    def _value(self, head: str, rows: list[int], depth: int, items: list[Span] | None = None) -> Value:
        """The value that starts with `head` on the first of `rows`, and runs over the rest."""
        if not head or head[0] == "#":
            return self._block(rows[1:], depth + 1, items) if len(rows) > 1 else []
        if head[0] in "|>" and _BLOCK_SCALAR.fullmatch(head):
            return self._block_scalar(head, rows[0])
        if head[0] in "&!*" and (_ANCHOR_OR_TAG.match(head) or self._is_alias(head)):
            raise _NeedsPyYAML
        if len(rows) > 1:
            if head[0] not in "\"'[{":
                self._check_wrapped(rows)
            head = "\n".join([head, *self.lines[rows[0] + 1 : rows[-1] + 1]]).rstrip()
        return self._inline(head, rows)

    def _inline(self, text: str, rows: list[int]) -> Value:
        after = rows[-1] + 1
        try:
            if text[0] in "\"'[{" and after < self.end and after not in self.indents:
                # Within quotes, a line that starts with `#` is text.
                end = next((at for at in range(after, self.end) if at in self.indents), self.end)
                text = max(text, inline.well_formed_start("\n".join([text, *self.lines[after:end]])), key=len)
            return inline.read(text)
        except Failure as problem:
            problem.line = rows[0] + 1
            raise

    def _is_alias(self, head: str) -> bool:
        # Without its anchor, `*name` is a glob.
        name = re.fullmatch(r"\*([\w-]+)(?:\s+#.*)?", head)
        return name is not None and any(f"&{name[1]}" in text for text in self.texts)

    def _check_wrapped(self, rows: list[int]) -> None:
        in_item = _is_item(self.texts[rows[0]])
        for at in rows[1:]:
            if self.indents[at] < self.indents[rows[0]] + (not _SURE_KEY.match(self.texts[at])):
                self._key(at, "")
            if not in_item and _SURE_KEY.match(self.texts[at]):
                raise Failure("this key is indented under a value", "line it up with the other keys", line=at + 1)

    def _block(self, rows: list[int], depth: int, items: list[Span] | None = None) -> Value:
        check_depth(depth)
        first = self.texts[rows[0]]
        if _is_item(first):
            groups = self._items(rows)
            if items is not None:
                items.extend(Span(group[0], group[-1] + 1) for group in groups)
            return [self._item(group, depth) for group in groups]
        key = _KEY.match(first)
        if key and (key.end() == len(first) or first[key.end() - 1] != ":"):
            return self._mapping(rows, first, self.indents[rows[0]], depth)
        return self._value(first, rows, depth)

    def _items(self, rows: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        margin = self.indents[rows[0]]
        for at in rows:
            indent, text = self.indents[at], self.texts[at]
            if _is_item(text) and (indent <= margin or self._is_whole(groups[-1])):
                groups.append([at])
            elif indent > margin:
                groups[-1].append(at)
            else:
                self._torn_item(groups, at).append(at)
        return groups

    def _is_whole(self, rows: list[int]) -> bool:
        """Whether an item is one closed flow map, under which nothing can be nested."""
        return self.texts[rows[0]].startswith("- {") and self.texts[rows[-1]].endswith("}")

    def _torn_item(self, groups: list[list[int]], at: int) -> list[int]:
        # The engine appends later stamps before the second line of a reason.
        for rows in reversed(groups):
            if self.texts[rows[0]].startswith("- {") and not self._is_whole(rows):
                return rows
        raise Failure("this line is not a list item", "start it with `- `, or indent it", line=at + 1)

    def _item(self, rows: list[int], depth: int) -> Value:
        text = self.texts[rows[0]]
        head = text[1:].lstrip(" \t")
        if len(rows) == 1 and not _is_item(head):
            return self._value(head, rows, depth)
        if _is_item(head):
            raise _NeedsPyYAML
        column = self.indents[rows[0]] + len(text) - len(head)
        aligned = any(self.indents[at] == column and _SURE_KEY.match(self.texts[at]) for at in rows[1:])
        key = _SURE_KEY.match(head)
        if key and (aligned or key.end() == len(head) or _BLOCK_SCALAR.fullmatch(head[key.end() :])):
            return self._mapping(rows, head, column, depth)
        if head.startswith("{"):
            # Other items may stand between its lines.
            own = {*rows}
            rest = (self.texts[at] for at in range(rows[0] + 1, rows[-1] + 1) if at in own or at not in self.indents)
            return self._inline("\n".join([head, *rest]), rows)
        return self._value(head, rows, depth)

    def _mapping(self, rows: list[int], first: str, margin: int, depth: int) -> Values:
        groups = [[rows[0]]]
        for at in rows[1:]:
            if self.indents[at] > margin or _is_item(self.texts[at]):
                groups[-1].append(at)
            else:
                groups.append([at])
        self.indents[rows[0]] = margin
        pairs: Values = {}
        for group in groups:
            key, head = self._key(group[0], self.texts[group[0]] if pairs else first)
            pairs[key] = self._value(head, group, depth)
        return pairs

    def _block_scalar_end(self, start: int) -> int:
        # In a block scalar, a line that starts with `#` is text.
        end = start + 1
        for at in range(end, self.end):
            if text := self.texts[at]:
                if self.lines[at].find(text[0]) <= self.indents[start]:
                    break
                end = at + 1
        return end

    def _block_scalar(self, head: str, start: int) -> str:
        end = self._block_scalar_end(start)
        while end < self.end and not self.texts[end]:
            end += 1
        margin = self.indents[start]
        block = "".join(f"{line[margin:]}\n" for line in self.lines[start + 1 : end])
        try:
            text = str(as_map(pyyaml.load(f"text: {head}\n{block}"))["text"])
        except Failure:
            text = dedent(block)
        return spelled(text, text.rstrip("\n"))
