"""The frontmatter reader: the nearly-YAML of real bundles, with the lines that each value spans."""

import re
from bisect import bisect_left
from textwrap import dedent
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.bundle import inline, values
from add_git.bundle.markers import is_marker
from add_git.bundle.values import Value, Values, as_map, check_depth, spelled

_KEY = re.compile(r"""(?:([A-Za-z_][\w-]*+):|"([^"]*)" *:|'([^']*)' *:|([^\s#"'\[{:-][^:]*+):(?=\s|$))\s*""")
# `_KEY` also matches some wrapped text that has a colon. This matches only a one-word key.
_SURE_KEY = re.compile(r"""(["']?)[A-Za-z_][\w-]*+\1:(?:\s|$)""")
_BLOCK_SCALAR = re.compile(r"[|>][-+1-9]{0,2}(?:\s+#.*)?")
_ANCHOR_OR_TAG = re.compile(r"(?:&[\w-]+|!!\w+)(?:\s|$)")
_QUOTES_AND_BRACKETS = "\"'[{"
# The engine writes the later lines of these values without indenting them.
_COMMAND_KEYS = ("computation", "test_cmd")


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
    """The value has an anchor, an alias, a tag or a list directly in a list."""


def read(lines: list[str]) -> Frontmatter:
    """Read a file's frontmatter. A problem is returned, with every field that could be read."""
    if lines[0].rstrip() != "---":
        return Frontmatter([], 0, _why_absent(lines))
    end = _closing_fence(lines)
    if end is None:
        return Frontmatter([], 1, Failure("the frontmatter is never closed", "end it with a line `---`", line=1))
    reader = _Reader(lines, end)
    fields = reader.fields()
    problem = _pasted_space(lines[: end + 1]) or _by_its_cause(reader.problem, lines)
    return Frontmatter(fields, end + 1, problem)


def _by_its_cause(problem: Failure | None, lines: list[str]) -> Failure | None:
    """A line that seems to be indented, and is not, has that fault before any other."""
    if problem and problem.line and values.has_odd_space(lines[problem.line - 1].lstrip(" \t")[:1]):
        return _odd_space_at(lines, problem.line - 1)
    return problem


def _odd_space_at(lines: list[str], at: int) -> Failure:
    return Failure(values.odd_space_complaint(lines[at]), values.ODD_SPACE_FIX, line=at + 1)


def _pasted_space(lines: list[str]) -> Failure | None:
    """The first line whose odd spaces change the keys or the items that are read. Within a text they do no harm."""
    odd_rows = [at for at, line in enumerate(lines) if values.has_odd_space(line)]
    if not odd_rows:
        return None
    as_seen = [values.as_it_looks(line) for line in lines]
    meant = _outline_of(as_seen)
    if meant is None or _outline_of(lines) == meant:
        return None

    def is_misread_up_to(at: int) -> bool:
        return _outline_of(lines[: at + 1] + as_seen[at + 1 :]) != meant

    first = odd_rows[bisect_left(odd_rows, True, key=is_misread_up_to)]
    return _odd_space_at(lines, first)


def _outline_of(lines: list[str]) -> Value | None:
    """The outline of the fields between two fences, or None if they cannot be read."""
    reader = _Reader(lines, len(lines) - 1)
    values: Values = {field.key: field.value for field in reader.fields()}
    if reader.problem:
        return None
    return _outline(values)


def _outline(value: Value) -> Value:
    """The keys and the items of a value, with every text left empty."""
    if isinstance(value, dict):
        return {key: _outline(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_outline(item) for item in value]
    return ""


def _closing_fence(lines: list[str]) -> int | None:
    for at in range(1, len(lines)):
        if lines[at].rstrip() == "---":
            return at
    return None


def _why_absent(lines: list[str]) -> Failure:
    if "\0" in lines[0]:
        return Failure("the file is UTF-16 or binary", "save it as UTF-8", line=1)
    if lines[0].startswith("---\r"):
        return Failure("its lines end in a bare CR", "save it with LF or CRLF line ends", line=1)
    if values.as_it_looks(lines[0]).rstrip() == "---":
        return _odd_space_at(lines, 0)
    first_text = "\n".join(lines).lstrip().partition("\n")[0]
    if first_text.rstrip() == "---":
        return Failure("white space comes before the opening `---`", "make `---` the very first line", line=1)
    return Failure("the file has no frontmatter", "start it with the lines `---`, `type: <Type>` and `---`", line=1)


def _is_item(text: str) -> bool:
    return text[:2] in ("- ", "-", "-\t")


def _starts_mapping(text: str) -> bool:
    """A colon with text straight after it, as in a URL, ends no key."""
    key = _KEY.match(text)
    if not key:
        return False
    return key.end() == len(text) or not key[0].endswith(":")


def _split_key(text: str, at: int) -> tuple[str, str]:
    """A line's key, and the text after it."""
    key = _KEY.match(text)
    if key:
        # Each way to write a key has its own group.
        return key[key.lastindex or 0].rstrip(), text[key.end() :]
    if is_marker(text):
        raise Failure("a merge left conflict markers in the frontmatter", "keep one side, or both", line=at + 1)
    raise _no_key(at)


def _no_key(at: int) -> Failure:
    return Failure("this line is not `key: value`", "give it a key, indent it or remove it", line=at + 1)


def _span(rows: list[int]) -> Span:
    return Span(rows[0], rows[-1] + 1)


class _Reader:
    """`rows` are the numbers of a value's lines, without blanks and comments. `head` is its text on the first."""

    def __init__(self, lines: list[str], end: int) -> None:
        self.lines = lines
        self.end = end
        self.problem: Failure | None = None
        self.texts = [line.strip(" \t") for line in lines[:end]]
        self.indents: dict[int, int] = {}
        """Blank lines and comments have no entry, since they belong to no level."""
        for at, text in enumerate(self.texts):
            if text and text[0] != "#":
                self.indents[at] = lines[at].find(text[0])
        self.document: Values | None = None
        """The whole frontmatter as PyYAML reads it, once a value has needed that."""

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
        """The rows of each field."""
        rows = list(self.indents)[1:]
        if not rows:
            return []
        margin = self.indents[rows[0]]
        groups = [[rows[0]]]
        for at in rows[1:]:
            if self.indents[at] > margin or self._continues(groups[-1], at):
                groups[-1].append(at)
            else:
                groups.append([at])
        return groups

    def _continues(self, rows: list[int], at: int) -> bool:
        """Whether an unindented line belongs to the field above, as the engine's commands and reasons may."""
        first = self.texts[rows[0]]
        text = self.texts[at]
        if is_marker(text):
            return False
        if first.startswith('computation: "') and not text.startswith("receipt:"):
            is_open = len(rows) > 1 or first.count('"') == 1
            return is_open or not _SURE_KEY.match(text)
        if first.startswith("test_cmd:"):
            return not _SURE_KEY.match(text)
        ends_reason = first == "verified:" and text.endswith('" }')
        return ends_reason or not _KEY.match(text)

    def _field(self, rows: list[int]) -> Field:
        key, head = _split_key(self.texts[rows[0]], rows[0])
        span = _span(rows)
        if _BLOCK_SCALAR.fullmatch(head):
            span = Span(span.start, self._block_scalar_end(span.start))
        elif key in _COMMAND_KEYS and any(self.indents[at] == 0 for at in rows[1:]):
            return Field(key, self._command(key, head, rows), span, [])
        items: list[Span] = []
        try:
            value = self._value(head, rows, 0, items)
        except _NeedsPyYAML:
            value = self._by_pyyaml(key, head)
        return Field(key, value, span, items)

    def _command(self, key: str, head: str, rows: list[int]) -> str:
        command = self._joined(head, rows)
        if key == "computation":
            # The engine puts this one between quotes, and escapes nothing.
            return command[1:-1]
        return command

    def _joined(self, head: str, rows: list[int]) -> str:
        return "\n".join([head, *self.lines[rows[0] + 1 : rows[-1] + 1]])

    def _by_pyyaml(self, key: str, head: str) -> Value:
        if self.document is None:
            # An empty line stands for the opening fence, so that an error has the file's line number.
            text = "\n".join(["", *self.lines[1 : self.end], ""])
            self.document = as_map(inline.load_yaml(text))
        return self.document.get(key, head)

    def _value(self, head: str, rows: list[int], depth: int, items: list[Span] | None = None) -> Value:
        """If the value is a block list, the span of each item is added to `items`."""
        if not head or head[0] == "#":
            return self._block(rows[1:], depth + 1, items)
        if head[0] in "|>" and _BLOCK_SCALAR.fullmatch(head):
            return self._block_scalar(head, rows[0])
        if head[0] in "&!*" and self._is_anchor_tag_or_alias(head):
            raise _NeedsPyYAML
        if len(rows) == 1:
            return self._inline(head, rows)
        if head[0] not in _QUOTES_AND_BRACKETS:
            self._check_wrapped(rows)
        return self._inline(self._joined(head, rows).rstrip(), rows)

    def _inline(self, text: str, rows: list[int]) -> Value:
        try:
            if text[0] in _QUOTES_AND_BRACKETS:
                text = self._with_quoted_comments(text, rows[-1] + 1)
            return inline.read(text)
        except Failure as problem:
            problem.line = rows[0] + 1
            raise

    def _with_quoted_comments(self, text: str, start: int) -> str:
        """Within quotes a line that starts with `#` is text, so a value may close on one after its last row."""
        end = start
        while end < self.end and end not in self.indents:
            end += 1
        if end == start:
            return text
        closed = inline.well_formed_start("\n".join([text, *self.lines[start:end]]))
        return max(text, closed, key=len)

    def _is_anchor_tag_or_alias(self, head: str) -> bool:
        if _ANCHOR_OR_TAG.match(head):
            return True
        alias = re.fullmatch(r"\*([\w-]+)(?:\s+#.*)?", head)
        if not alias:
            return False
        # Without its anchor, `*name` is a glob.
        return any(f"&{alias[1]}" in text for text in self.texts)

    def _check_wrapped(self, rows: list[int]) -> None:
        """The later lines of a plain value must be indented, and must not look like keys."""
        margin = self.indents[rows[0]]
        in_item = _is_item(self.texts[rows[0]])
        for at in rows[1:]:
            indent = self.indents[at]
            is_key = _SURE_KEY.match(self.texts[at])
            if indent < margin or (indent == margin and not is_key):
                raise _no_key(at)
            if is_key and not in_item:
                raise Failure("this key is indented under a value", "line it up with the other keys", line=at + 1)

    def _block(self, rows: list[int], depth: int, items: list[Span] | None) -> Value:
        """A value that starts on the line below its key. With no such line, it is an empty list."""
        if not rows:
            return []
        check_depth(depth)
        first = self.texts[rows[0]]
        if _is_item(first):
            groups = self._items(rows)
            if items is not None:
                items.extend(map(_span, groups))
            return [self._item(group, depth) for group in groups]
        if _starts_mapping(first):
            return self._mapping(rows, first, self.indents[rows[0]], depth)
        return self._value(first, rows, depth)

    def _items(self, rows: list[int]) -> list[list[int]]:
        """The rows of each item of a block list."""
        groups: list[list[int]] = []
        margin = self.indents[rows[0]]
        for at in rows:
            is_indented = self.indents[at] > margin
            if _is_item(self.texts[at]) and (not is_indented or self._is_closed_map(groups[-1])):
                groups.append([at])
            elif is_indented:
                groups[-1].append(at)
            else:
                self._last_open_map(groups, at).append(at)
        return groups

    def _is_closed_map(self, rows: list[int]) -> bool:
        """Whether an item is one closed flow map, under which nothing can be nested."""
        return self.texts[rows[0]].startswith("- {") and self.texts[rows[-1]].endswith("}")

    def _last_open_map(self, groups: list[list[int]], at: int) -> list[int]:
        """The item that an unindented line continues. The engine appends stamps before the second line of a reason."""
        for rows in reversed(groups):
            if self.texts[rows[0]].startswith("- {") and not self._is_closed_map(rows):
                return rows
        raise Failure("this line is not a list item", "start it with `- `, or indent it", line=at + 1)

    def _item(self, rows: list[int], depth: int) -> Value:
        text = self.texts[rows[0]]
        head = text[1:].lstrip(" \t")
        if _is_item(head):
            raise _NeedsPyYAML
        if len(rows) == 1:
            return self._value(head, rows, depth)
        column = self.indents[rows[0]] + len(text) - len(head)
        if self._item_is_mapping(head, rows, column):
            return self._mapping(rows, head, column, depth)
        if head.startswith("{"):
            return self._inline(self._joined_without_other_items(head, rows), rows)
        return self._value(head, rows, depth)

    def _item_is_mapping(self, head: str, rows: list[int], column: int) -> bool:
        """An item such as `- note: text` is wrapped text, unless a block or a second key follows its key."""
        key = _SURE_KEY.match(head)
        if not key:
            return False
        rest = head[key.end() :]
        if not rest or _BLOCK_SCALAR.fullmatch(rest):
            return True
        return any(self.indents[at] == column and _SURE_KEY.match(self.texts[at]) for at in rows[1:])

    def _joined_without_other_items(self, head: str, rows: list[int]) -> str:
        own = set(rows)
        texts = [head]
        for at in range(rows[0] + 1, rows[-1] + 1):
            if at in own or at not in self.indents:
                texts.append(self.texts[at])
        return "\n".join(texts)

    def _mapping(self, rows: list[int], first: str, margin: int, depth: int) -> Values:
        """`first` is the text of the first row from the first key on, and `margin` is that key's column."""
        groups = [[rows[0]]]
        texts = [first]
        for at in rows[1:]:
            if self.indents[at] > margin or _is_item(self.texts[at]):
                groups[-1].append(at)
            else:
                groups.append([at])
                texts.append(self.texts[at])
        # In a list item, the first value is indented from its key and not from the dash.
        self.indents[rows[0]] = margin
        pairs: Values = {}
        for text, group in zip(texts, groups, strict=True):
            key, head = _split_key(text, group[0])
            pairs[key] = self._value(head, group, depth)
        return pairs

    def _block_scalar_end(self, start: int) -> int:
        """In a block scalar a line that starts with `#` is text, so its rows do not show where it ends."""
        end = start + 1
        for at in range(start + 1, self.end):
            text = self.texts[at]
            if not text:
                continue
            if self.lines[at].find(text[0]) <= self.indents[start]:
                break
            end = at + 1
        return end

    def _block_scalar(self, head: str, start: int) -> str:
        end = self._block_scalar_end(start)
        # With `|+`, the blank lines after the text are part of it.
        while end < self.end and not self.texts[end]:
            end += 1
        margin = self.indents[start]
        block = "".join(f"{line[margin:]}\n" for line in self.lines[start + 1 : end])
        try:
            document = as_map(inline.load_yaml(f"text: {head}\n{block}"))
            text = str(document["text"])
        except Failure:
            text = dedent(block)
        return spelled(text, text.rstrip("\n"))
