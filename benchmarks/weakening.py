"""Weakens every assertion on a value to "is not null", as a person would write that, in old tests and in new ones.

An assertion that something is raised stays as it is. Where null may be the right value, it is only evaluated.
"""

import ast
import re
from pathlib import Path

from tree_sitter import Node

from add_git.source import languages, syntax
from benchmarks.releases import Library, files

_COMPARING_METHOD = re.compile(r"assert(?:Almost|Dict|List|Tuple|Set|Count|Sequence)?Equals?|assertIs")
_PYTHON_LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict)
_JAVASCRIPT_LITERALS = ("object", "array", "string", "number", "true", "false")
_ASSERTING_CALL = re.compile(r"expect|assert(?:\.(?!ifError)\w+)?")
_MAY_BE_NULL = re.compile(r"\b(?:not|null|undefined|void)\b")
_KEPT_METHOD = re.compile(r"assert(?:Raises|Warns|Logs|IsNotNone).*")


def weaken(repo: Path, library: Library) -> None:
    for path in files(repo, library.tests):
        text = path.read_text()
        if library.language == "Python":
            text = ast.unparse(_PythonAssertions().visit(ast.parse(text))) + "\n"
        elif library.language == "Go":
            text = _weak_go(text)
        else:
            text = _weak_javascript(text)
        path.write_text(text)


class _PythonAssertions(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        test = node.test
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq | ast.Is):
            return _weak_comparison(test.left, test.comparators[0])
        return _not_none(test)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        call = node.value
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
            return node
        method = call.func.attr
        if not re.match("assert[A-Z]", method) or _KEPT_METHOD.fullmatch(method):
            return node
        if _COMPARING_METHOD.fullmatch(method):
            return _weak_comparison(*call.args[:2])
        if method == "assertTrue":
            return _not_none(call.args[0])
        return ast.Expr(ast.Tuple(call.args))


def _weak_comparison(*sides: ast.expr) -> ast.stmt:
    """Either side may be the expected one."""
    computed = [side for side in sides if not isinstance(side, _PYTHON_LITERALS)]
    expects_none = any(isinstance(side, ast.Constant) and side.value is None for side in sides)
    if expects_none or not computed:
        return ast.Expr(ast.Tuple(list(sides)))
    return _not_none(max(computed, key=lambda side: isinstance(side, ast.Call)))


def _not_none(value: ast.expr) -> ast.stmt:
    return ast.parse(f"assert ({ast.unparse(value)}) is not None").body[0]


def _weak_javascript(text: str) -> str:
    source = languages.read("test.js", text.encode())
    assert source
    data = source.data
    statements = [node for node in syntax.walk(source.root) if node.type == "expression_statement"]
    for statement in sorted(statements, key=lambda node: -node.start_byte):
        has_statements_within = any(node.type == "statement_block" for node in syntax.walk(statement))
        value = _asserted_value(statement)
        if value and not has_statements_within and not re.search(r"\.throws?\b", syntax.text(statement)):
            weak = f";assert.notEqual({value}, null);"
            if _MAY_BE_NULL.search(syntax.text(statement).replace(value, "", 1)):
                weak = f";({value});"
            data = data[: statement.start_byte] + weak.encode() + data[statement.end_byte :]
    return f"{data.decode()}\nvar assert = require('assert');\n"


def _asserted_value(statement: Node) -> str | None:
    """The `a` of `assert.equal(a, b)`, `expect(a).to.equal(b)` or `a.should.equal(b)`."""
    node = statement.named_children[0]
    while node.type in ("call_expression", "member_expression"):
        inner = node.named_children[0]
        if syntax.field(node, "property") == "should":
            return syntax.text(inner)
        if node.type == "call_expression" and _ASSERTING_CALL.fullmatch(syntax.text(inner)):
            # Either side may be the expected one.
            sides = syntax.parts(node.child_by_field_name("arguments"))[:2]
            return syntax.text(min(sides, key=lambda side: side.type in _JAVASCRIPT_LITERALS))
        node = inner
    return None


def _weak_go(text: str) -> str:
    """A test fails only under a condition that compares with nil. Elsewhere it logs."""
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if not re.search(r"[!=]= nil", lines[number - 1]):
            line = re.sub(r"\bt\.(?:Error|Fatal)(f?)\(", r"t.Log\1(", line)
            lines[number] = re.sub(r"\bt\.Fail(?:Now)?\(", "t.Log(", line)
    return "\n".join(lines)
