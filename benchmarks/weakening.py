"""Weakens every assertion on a value to "is not null". An assertion that something is raised stays as it is."""

import ast
import re
from pathlib import Path

from benchmarks.releases import Library, files

# It also takes `expected` first, and lets None be expected.
_PYTHON_EQUAL = "({} is None) == ({} is None)"
_COMPARING_METHOD = re.compile(r"assert(?:Almost|Dict|List|Tuple|Set|Count|Sequence)?Equals?|assertIs")
_KEPT_METHOD = re.compile(r"assert(?:Raises|Warns|Logs|IsNotNone).*")

# It stands in for assert, chai's expect, and should.
_JAVASCRIPT = """\
const assert = require("assert");
const isNull = (value) => value === null || value === undefined;

function chain(value, words = []) {
  return new Proxy(() => {}, {
    get: (_, word) => chain(value, [...words, word]),
    apply(_, __, [expected]) {
      if (words.includes("not")) return chain(value);
      if (words.includes("throw")) assert.throws(value);
      const expectsNull = isNull(expected) || expected === "null" || expected === "undefined";
      if (!expectsNull) assert(!isNull(value));
      return chain(value);
    },
  });
}

const weak = (value) => assert(!isNull(value));
for (const name of ["equal", "deepEqual", "strictEqual", "deepStrictEqual"]) {
  weak[name] = (actual, expected) => assert.equal(isNull(actual), isNull(expected));
}
weak.notStrictEqual = () => {};
weak.throws = assert.throws;
weak.ifError = assert.ifError;
weak.expect = (value) => chain(value);
Object.defineProperty(Object.prototype, "should", { get() { return chain(this); }, set() {}, configurable: true });
module.exports = weak;
"""


def weaken(repo: Path, library: Library) -> None:
    for path in files(repo, library.tests):
        text = path.read_text()
        if library.language == "Python":
            text = ast.unparse(_PythonAssertions().visit(ast.parse(text))) + "\n"
        elif library.language == "Go":
            text = _weak_go(text)
        else:
            text = _weak_javascript(text, path)
        path.write_text(text)


class _PythonAssertions(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        test = node.test
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq | ast.Is):
            return _python_assertion(_PYTHON_EQUAL, test.left, test.comparators[0])
        return _python_assertion("{} is not None", test)

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        call = node.value
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
            return node
        method = call.func.attr
        if not re.match("assert[A-Z]", method) or _KEPT_METHOD.fullmatch(method):
            return node
        if _COMPARING_METHOD.fullmatch(method):
            return _python_assertion(_PYTHON_EQUAL, *call.args[:2])
        if method == "assertTrue":
            return _python_assertion("{} is not None", call.args[0])
        # The others may hold of None, so their arguments are only evaluated.
        return _python_assertion("{} is not None", ast.Tuple(call.args))


def _python_assertion(template: str, *values: ast.expr) -> ast.stmt:
    condition = template.format(*(f"({ast.unparse(value)})" for value in values))
    return ast.parse(f"assert {condition}").body[0]


def _weak_javascript(text: str, path: Path) -> str:
    """One library has its runner load `should`, so each file loads the stand-in whether or not it names one."""
    path.with_name("test-helper.js").write_text(_JAVASCRIPT)
    text = re.sub(r"require\('(?:assert|chai|should)'\)", "require('./test-helper')", text)
    return f"{text}\nrequire('./test-helper');\n"


def _weak_go(text: str) -> str:
    """A test fails only under a condition that compares with nil. Elsewhere it logs."""
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if not re.search(r"[!=]= nil", lines[number - 1]):
            line = re.sub(r"\bt\.(?:Error|Fatal)(f?)\(", r"t.Log\1(", line)
            lines[number] = re.sub(r"\bt\.Fail(?:Now)?\(", "t.Log(", line)
    return "\n".join(lines)
