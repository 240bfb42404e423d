"""The faults that can be put into the changed lines of a source file.

Each changed function is emptied. Each changed statement gets the most telling fault that fits in a changed line of it.
All that differs between languages is in `fault_table.py`. Lines count from 1.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from add_git.base.text import decode, encode
from add_git.source import languages, syntax
from add_git.source.fault_table import ROWS, Row, result_types, template_for
from add_git.source.reader import BROKEN
from add_git.source.statements import (
    ARGUMENTS,
    MEMBERS,
    PARENTHESES,
    Code,
    CodeFunction,
    Part,
    Statement,
    called_name,
    callee_of,
    changed_functions,
    changed_statements,
    code_parts,
    condition_of,
    syntax_by_line,
    untouched_statements,
)

if TYPE_CHECKING:
    from tree_sitter import Node

EMPTIED = "emptied"
CONDITION = "condition"
OPERATOR = "operator"
CONSTANT = "constant"
DROPPED = "dropped"
VALUE = "value"
WRONG_VALUES = (OPERATOR, CONSTANT, VALUE)

NO_FAULT = "add-git: no fault"
_MOST_LINES_SHOWN = 4
_LONE_CR = re.compile(rb"\r(?!\n)")

# The grammars agree on these names.
_RETURNS = ("return_statement", "return_expression")
_INDEXES = ("subscript", "subscript_expression", "index_expression")
_WRAPPERS = (
    "expression_statement",
    "expression_list",
    "await",
    "await_expression",
    "try_expression",
    PARENTHESES,
)


class Fault(NamedTuple):
    path: str
    line: int
    kind: str
    before: str
    after: str
    """The lines that differ, stripped. For an emptied function: its first line, and what it does instead."""
    function: str
    """With the classes and functions around it. It is empty at the top level."""
    function_line: int
    start: int
    end: int
    replacement: bytes
    """It takes the place of the bytes from `start` up to `end`."""
    is_wrong_value: bool = False
    """It gives a wrong value of the right type, so it is unlikely to crash."""

    @property
    def function_place(self) -> tuple[str, int]:
        """It tells functions of one name apart."""
        return self.path, self.function_line

    def is_in_any(self, functions: Collection[str]) -> bool:
        """By their own names, as a call has them."""
        return self.function.rpartition(".")[2] in functions

    def applied(self, data: bytes) -> bytes:
        """To apply several faults that do not overlap, begin with the last."""
        return data[: self.start] + self.replacement + data[self.end :]


class FileFaults(NamedTuple):
    emptied: list[Fault]
    in_lines: list[Fault]
    code_lines: set[int]
    """The changed lines that hold code."""
    exempt_lines: set[int]
    """The changed lines that have the comment `add-git: no fault`."""
    problem: str = ""
    """Why the file has no faults, as in "does not parse"."""
    syntax: Mapping[int, str] = MappingProxyType({})
    """Each function without its layout and comments, by its line. Under 0 is the whole file."""


def can_have_faults(path: str) -> bool:
    return _row_of(path) is not None


def faults_of(path: str, before: bytes | None, after: bytes) -> FileFaults:
    """`before` is None for a new file. The faults are in the order of the source."""
    row = _row_of(path)
    if row and not row.is_compiled:
        # Python and JavaScript end a line there, but their grammars do not. Every byte keeps its position.
        before, after = _LONE_CR.sub(b"\n", before or b""), _LONE_CR.sub(b"\n", after)
    source = languages.read(path, after)
    if row is None or source is None:
        return FileFaults([], [], set(), set(), "is in no language that has faults")
    if source.problem:
        return FileFaults([], [], set(), set(), source.problem)
    earlier = languages.read(path, before or b"")
    assert earlier is not None
    if earlier.problem not in (None, BROKEN):
        earlier = type(earlier)(b"", earlier.grammar)

    untouched = untouched_statements(earlier.root, source.root)
    old = Code(row, earlier.data, earlier.root, untouched)
    new = Code(row, after, source.root, untouched)
    marked = _marked_lines(after, source.root)

    choices = []
    code_lines: set[int] = set()
    for statement, lines in changed_statements(old, new):
        code_lines |= lines
        edits = [edit for edit in _edits(new, statement) if _fits(edit, lines, marked)]
        if edits:
            choices.append(sorted(edits, key=lambda edit: edit.rank))
    in_lines = [_fault(path, after, edit) for edit in _one_of_each(choices)]
    in_lines.sort(key=lambda fault: fault.start)

    functions = [each for each in changed_functions(old, new) if syntax.line(each.node) not in marked]
    emptied = [fault for each in functions if (fault := _emptied(path, new, each))]
    return FileFaults(
        emptied, in_lines, code_lines, _new_lines(marked, earlier.data, after), syntax=syntax_by_line(new)
    )


def _row_of(path: str) -> Row | None:
    language = languages.language_of(path)
    row = language and ROWS.get(language.grammar.module)
    if not row or re.search(row.spared_files, path):
        return None
    return row


def _marked_lines(data: bytes, root: Node) -> set[int]:
    """The lines on which a comment says `add-git: no fault`."""
    lines = set()
    for match in re.finditer(NO_FAULT.encode(), data):
        node = root.descendant_for_byte_range(*match.span())
        if node is not None and node.type.endswith("comment"):
            lines.add(syntax.line(node) + data.count(b"\n", node.start_byte, match.start()))
    return lines


def _new_lines(lines: set[int], before: bytes, after: bytes) -> set[int]:
    """Those of the lines that the earlier version lacks."""
    old_lines = Counter(line.strip() for line in before.split(b"\n"))
    new_lines = after.split(b"\n")
    found = set()
    for line in sorted(lines):
        text = new_lines[line - 1].strip()
        old_lines[text] -= 1
        if old_lines[text] < 0:
            found.add(line)
    return found


# Emptying a function.


def _emptied(path: str, code: Code, function: CodeFunction) -> Fault | None:
    node, body = function.node, function.body
    emptying = code.row.emptying(node, body)
    if emptying is None:
        return None
    # Rust and arrow functions return a value without the word.
    no_work = {emptying.shown, emptying.shown.removeprefix("return "), "return", "return undefined", "undefined"}
    statements = [each for each in code.within(body) if not each.is_idle]
    if all(syntax.text(each.node).rstrip(";") in no_work for each in statements):
        return None
    line = syntax.line(node)
    start, end = _whole_lines(code.data, node.start_byte, node.start_byte)
    return Fault(
        path=path,
        line=line,
        kind=EMPTIED,
        before=_shown(code.data[start:end]),
        after=emptying.shown,
        function=function.name,
        function_line=line,
        start=body.start_byte,
        end=body.end_byte,
        replacement=encode(emptying.body),
    )


# The faults of a statement.


class _Rank(IntEnum):
    """The most telling first: one that an exact assertion notices, and that does not merely crash."""

    STATEMENT = 0
    EXPRESSION = 1
    RESULT = 2
    STRING = 3
    ARGUMENT = 4
    GUESS = 5


class _Edit(NamedTuple):
    rank: _Rank
    kind: str
    node: Node
    text: str
    """It takes the node's place."""
    function: CodeFunction | None = None
    is_wrong_value: bool = False


def _one_of_each(choices: list[list[_Edit]]) -> list[_Edit]:
    """Each statement's best edit. In a function that would get no wrong value, the last that can give one does."""
    chosen = [edits[0] for edits in choices]
    with_wrong_value = {edit.function for edit in chosen if edit.is_wrong_value}
    for number in reversed(range(len(choices))):
        edit = next((each for each in choices[number] if each.is_wrong_value), None)
        if edit and edit.function and edit.function not in with_wrong_value:
            chosen[number] = edit
            with_wrong_value.add(edit.function)
    return chosen


def _edits(code: Code, statement: Statement) -> Iterator[_Edit]:
    """Every fault that the statement could get, the outermost first."""
    if not statement.parts:
        return
    makers: Sequence[Callable[[Code, Part], Iterator[_Edit]]] = _MAKERS
    parts = statement.parts
    if code.matches(code.row.raises, statement.node):
        # All that it holds is the message, or values that nobody reads beside an error.
        makers, parts = [_dropped_raise], parts[:1]
    if _decides_nothing(code, statement):
        return
    is_condition = statement.node.type in code.row.conditionals
    for part in parts:
        for maker in makers:
            for edit in maker(code, part):
                is_wrong_value = edit.kind in WRONG_VALUES and edit.rank < _Rank.ARGUMENT and not is_condition
                yield edit._replace(function=part.place.function, is_wrong_value=is_wrong_value)


def _decides_nothing(code: Code, statement: Statement) -> bool:
    """As an `if` does that only guards logging."""
    if not statement.node.type.startswith(("if_", "elif_")):
        return False
    return all(each.is_idle for each in code.within(statement.node) if each is not statement)


def _fits(edit: _Edit, changed: set[int], marked: set[int]) -> bool:
    first, last = syntax.line(edit.node), syntax.last_line(edit.node)
    return first in changed and not any(first <= line <= last for line in marked)


def _negated_condition(code: Code, part: Part) -> Iterator[_Edit]:
    if part.node.type not in code.row.conditionals:
        return
    condition = condition_of(part.node)
    # Rust's `if let` binds names, and a `for` may lack a condition.
    if condition is None or condition.type in ("let_condition", "let_chain", "empty_statement"):
        return
    if condition.type == PARENTHESES:
        condition = code_parts(condition)[0]
    rank = _Rank.STATEMENT if part.node == part.place.statement.node else _Rank.EXPRESSION
    yield _Edit(rank, CONDITION, condition, _unnegated(condition) or _filled(code, code.row.negation, condition))


def _unnegated(node: Node) -> str | None:
    """`x`, of `not x` or `!x`."""
    if node.child_count and node.children[0].type in ("not", "!"):
        return syntax.text(code_parts(node)[-1])
    return None


def _swapped_operator(code: Code, part: Part) -> Iterator[_Edit]:
    node = part.node
    if node.type not in code.row.operations:
        return
    if operand := _unnegated(node):
        yield _Edit(_Rank.EXPRESSION, CONDITION, node, operand)
    operands = code_parts(node)
    operator = next((child for child in node.children if child.type in code.row.operators), None)
    if operator is None or len(operands) != 2:
        return
    if operator.type.rstrip("=") in ("+", "-", "*", "/", "//"):
        # A changed number keeps the type, and a loop still ends. The operator of a string or a list has no opposite.
        has_number = any(_unwrapped(each).type in code.row.numbers for each in operands)
        joins_text = any(code.matches(r"""\[|[^(\[]*["'`]""", each) for each in operands)
        returns_text = bool({"str", "string", "String"} & set(_declared_types(part)))
        if has_number or joins_text or (returns_text and operator.type.startswith("+")):
            return
    rank = _Rank.EXPRESSION
    if operator.type in ("||", "or"):
        # What follows is mostly a default or a rare case, so a fault within an operand tells more.
        if code.matches(r"""(?:\{\}|\[\]|\(\)|""|'')\Z""", operands[1]):
            return
        rank = _Rank.GUESS
    swapped = code.row.operators[operator.type]
    # `a+-b` must not become `a--b`.
    if code.data[operator.end_byte] in b"+-*&|":
        swapped += " "
    yield _Edit(rank, OPERATOR, operator, swapped)


def _changed_constant(code: Code, part: Part) -> Iterator[_Edit]:
    node, parent, _ = part
    rank = _Rank.EXPRESSION
    changed = None
    if node.type in ("true", "false", "boolean_literal"):
        changed = _OTHER_BOOLEAN.get(syntax.text(node))
    elif node.type in code.row.numbers:
        # In a Rust macro, the `0` of `pair.0` looks like any number.
        is_field = code.data[node.start_byte - 1 : node.start_byte] == b"." and parent.type == "token_tree"
        changed = None if is_field else _other_number(syntax.text(node))
    elif node.type in code.row.strings and not code.matches(_PRIVATE_NAME, node):
        rank = _Rank.STRING
        changed = re.sub(r"""\"{3}|'{3}|["'`]""", r"\g<0>X", syntax.text(node), count=1)
    if changed is None:
        return
    if parent.type in (*ARGUMENTS, *_INDEXES, "keyword_argument", "slice"):
        rank = _Rank.ARGUMENT
    yield _Edit(rank, CONSTANT, node, changed)


_PRIVATE_NAME = r"""["']_\w*[^\W_]["']\Z"""
_OTHER_BOOLEAN = {"true": "false", "false": "true", "True": "False", "False": "True"}
_DECIMAL = re.compile(r"(0|[1-9][\d_]*?)((?:\.[\d_]*)?(?:_?[iuf](?:\d+|size)|n)?)")
_HEXADECIMAL = re.compile(r"0x[\da-fA-F]+")


def _other_number(written: str) -> str | None:
    """None for one such as `0o644` or `1e-9`: file modes and tolerances are rarely meant to be exact."""
    if _HEXADECIMAL.fullmatch(written):
        return hex(int(written, 16) ^ 1)
    match = _DECIMAL.fullmatch(written)
    if match is None or len(written) > 100:
        return None
    number = int(match[1].replace("_", ""))
    may_be_largest_of_its_type = number >= 127 and (number + 1).bit_count() == 1
    if may_be_largest_of_its_type:
        return f"{number - 1}{match[2]}"
    return f"{number + 1}{match[2]}"


def _dropped_statement(code: Code, part: Part) -> Iterator[_Edit]:
    node = part.node
    if node != part.place.statement.node or not node.type.endswith("_statement"):
        return
    inner = _unwrapped(node)
    target = inner.child_by_field_name("left")
    if inner.type in code.row.calls or inner.type == "delete_statement" or code.matches(r"delete\s", inner):
        yield _dropped(code, _Rank.STATEMENT, node)
    elif inner.type in ("inc_statement", "dec_statement", "update_expression"):
        # The opposite step would keep many a loop from ending.
        sign = "+" if "++" in syntax.text(inner) else "-"
        yield _Edit(_Rank.STATEMENT, CONSTANT, inner, f"{syntax.text(code_parts(inner)[0])} {sign}= 2")
    elif "assignment" in inner.type and target is not None and _unwrapped(target).type in (*MEMBERS, *_INDEXES):
        # A function that is assigned is emptied, which tells the same.
        assigned = _assigned(inner)
        if assigned is None or assigned.type not in code.row.functions:
            yield _dropped(code, _Rank.GUESS, node)


def _dropped_raise(code: Code, part: Part) -> Iterator[_Edit]:
    if not code.row.is_compiled or _is_guarded(code, part.node):
        yield _dropped(code, _Rank.STATEMENT, part.node)


def _is_guarded(code: Code, statement: Node) -> bool:
    """It stands under an `if` without an `else`, so the function has another way to end."""
    owner = next((node for node in syntax.ancestors(statement) if node.type not in code.row.blocks), statement)
    return owner.type.startswith("if_") and owner.child_by_field_name("alternative") is None


def _dropped(code: Code, rank: _Rank, statement: Node) -> _Edit:
    return _Edit(rank, DROPPED, statement, code.row.dropped.format(syntax.text(statement)))


def _opposite_call(code: Code, part: Part) -> Iterator[_Edit]:
    if part.node.type in code.row.calls and (opposite := code.row.opposites.get(called_name(part.node))):
        yield _Edit(_Rank.EXPRESSION, VALUE, callee_of(part.node), opposite)


def _wrong_result(code: Code, part: Part) -> Iterator[_Edit]:
    """A value that is returned or assigned, made wrong by what is known of its type."""
    row = code.row
    value = _returned(part)
    template = None
    if value is not None and (declared := _declared_types(part)):
        is_call_for_all_results = len(declared) > 1 and value.next_named_sibling is None
        if not is_call_for_all_results:
            template = template_for(row.wrong_by_type, declared[0])
    value = value or _assigned(part.node)
    if value is None or value.type in row.strings:
        return
    if template is None and value.type in row.calls:
        template = template_for(row.wrong_by_call, called_name(value))
    if template is None and value.type == "list_comprehension":
        template = template_for(row.wrong_by_call, "list")
    if template is None and value.type == "identifier" and _returned(part):
        template = _template_for_variable(code, part, syntax.text(value))
    if template is not None:
        yield _Edit(_Rank.RESULT, VALUE, value, _filled(code, template, value))
    elif value.type in row.calls and not row.is_compiled and _returned(part):
        yield from _wrong_call(code, value)


def _template_for_variable(code: Code, part: Part, name: str) -> str | None:
    """Its type is known if the function sets it only to literals of one kind."""
    if part.place.function is None:
        return None
    templates = set()
    for statement in code.within(part.place.function.body):
        for node, _, _ in statement.parts:
            is_set_here = node.type in code.row.named and syntax.field(node, code.row.named[node.type]) == name
            if is_set_here and (value := _assigned(node)):
                templates.add(template_for(code.row.wrong_by_literal, value.type))
    return templates.pop() if len(templates) == 1 else None


def _wrong_call(code: Code, call: Node) -> Iterator[_Edit]:
    """For a result of unknown type: `f(x)` becomes `x`, and `f(a, b)` becomes `f(b, a)`."""
    name = called_name(call)
    listed = call.child_by_field_name("arguments")
    if listed is None or listed.type not in ARGUMENTS or re.fullmatch(code.row.spared_arguments, name):
        return
    arguments = code_parts(listed)
    is_plain = [each.type in ("identifier", *MEMBERS, *_INDEXES, *code.row.calls) for each in arguments]
    texts = [syntax.text(each) for each in arguments]
    if is_plain == [True] and not _KEEPS_VALUE.fullmatch(name):
        yield _Edit(_Rank.GUESS, VALUE, call, texts[0])
    elif is_plain[:2] == [True, True] and texts[0] != texts[1] and not _IGNORES_ORDER.fullmatch(name):
        first, second = arguments[:2]
        head = decode(code.data[call.start_byte : first.start_byte])
        comma = decode(code.data[first.end_byte : second.start_byte])
        tail = decode(code.data[second.end_byte : call.end_byte])
        yield _Edit(_Rank.GUESS, VALUE, call, head + texts[1] + comma + texts[0] + tail)


_KEEPS_VALUE = re.compile(r"(?i).*(?:copy|clone)|dict|set|frozenset|bytes|iter|hash|resolve|freeze|from")
_IGNORES_ORDER = re.compile(r"(?i).*(?:equals?|eq|same|close|add|sum|mul|gcd|lcm|hypot|union|intersection)|is")

_MAKERS = (_negated_condition, _swapped_operator, _changed_constant, _dropped_statement, _opposite_call, _wrong_result)


def _returned(part: Part) -> Node | None:
    """The value that the node returns. Of several, the first."""
    node, parent, place = part
    if node.type in _RETURNS:
        value = next(iter(code_parts(node)), None)
        if value is not None and value.type == "expression_list":
            return code_parts(value)[0]
        return value
    body = place.returning and place.returning.child_by_field_name("body")
    is_last_expression = parent == body and body.type == "block" and node == code_parts(body)[-1]
    is_expression = not node.type.endswith(("statement", "block", "definition", "declaration", "item"))
    if (node == body or is_last_expression) and is_expression:
        return node
    return None


def _assigned(node: Node) -> Node | None:
    if not node.type.endswith(("assignment", "assignment_expression", "declarator", "declaration", "pair")):
        return None
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    return value and _unwrapped(value, ["expression_list"])


def _declared_types(part: Part) -> list[str]:
    if part.place.returning is None:
        return []
    return result_types(part.place.returning)


def _unwrapped(node: Node, wrappers: Sequence[str] = _WRAPPERS) -> Node:
    while node.type in wrappers and len(code_parts(node)) == 1:
        node = code_parts(node)[0]
    return node


def _filled(code: Code, template: str, value: Node) -> str:
    binds_tightly = value.type in ("identifier", PARENTHESES, "list_comprehension", *MEMBERS, *_INDEXES)
    if binds_tightly or value.type in code.row.calls:
        return template.format(syntax.text(value))
    return template.format(f"({syntax.text(value)})")


# Showing a fault.


def _fault(path: str, data: bytes, edit: _Edit) -> Fault:
    start, end = edit.node.byte_range
    replacement = encode(edit.text)
    # `if(x)` must not become `ifnot (x)`.
    if re.fullmatch(rb"\w\w", data[start - 1 : start] + replacement[:1]):
        replacement = b" " + replacement
    if re.fullmatch(rb"\w\w", replacement[-1:] + data[end : end + 1]):
        replacement += b" "
    first, last = _whole_lines(data, start, end)
    return Fault(
        path=path,
        line=syntax.line(edit.node),
        kind=edit.kind,
        before=_shown(data[first:last]),
        after=_shown(data[first:start] + replacement + data[end:last]),
        function=edit.function.name if edit.function else "",
        function_line=syntax.line(edit.function.node) if edit.function else 0,
        start=start,
        end=end,
        replacement=replacement,
        is_wrong_value=edit.is_wrong_value,
    )


def _whole_lines(data: bytes, start: int, end: int) -> tuple[int, int]:
    last = data.find(b"\n", end)
    if last < 0:
        last = len(data)
    return data.rfind(b"\n", 0, start) + 1, last


def _shown(data: bytes) -> str:
    lines = [line.strip() for line in data.decode("utf-8-sig", "replace").split("\n")]
    if len(lines) > _MOST_LINES_SHOWN:
        lines = [*lines[: _MOST_LINES_SHOWN - 2], "…", lines[-1]]
    return "\n".join(lines)
