"""Which faults the changed lines of a file get, in each language."""

import codecs
import os
import subprocess
import sys

import pytest

from add_git.source import languages
from add_git.source.faults import faults_of

SAMPLES = {
    "a.py": """\
def price(items, limit) -> int:
    if ready(items):
        items.append(limit)
    total = limit + len(items)
    fee = 5
    return total
""",
    "a.js": """\
function price(items, limit) {
  if (ready(items)) {
    items.push(limit);
  }
  const total = limit + items.length;
  const fee = 5;
  return Number(total);
}
""",
    "a.ts": """\
function price(items: number[], limit: number): number {
  if (ready(items)) {
    items.push(limit);
  }
  const total = limit + items.length;
  const fee = 5;
  return total;
}
""",
    "a.go": """\
package a

func price(items []int, limit int) int {
	if ready(items) {
		push(items, limit)
	}
	total := limit + len(items)
	fee := 5
	return total
}
""",
    "a.rs": """\
fn price(items: &mut Vec<u32>, limit: u32) -> u32 {
    if ready(items) {
        items.push(limit);
    }
    let total = limit + items[0];
    let fee = 5;
    total
}
""",
}

KINDS = ["emptied", "condition", "dropped", "operator", "constant", "value"]
EXPECTED = {
    "a.py": [
        "return None",
        "if not ready(items):",
        "pass",
        "total = limit - len(items)",
        "fee = 6",
        "return total + 1",
    ],
    "a.js": [
        "return",
        "if (!ready(items)) {",
        ";",
        "const total = limit - items.length;",
        "const fee = 6;",
        "return Number(total) + 1;",
    ],
    "a.ts": [
        "return",
        "if (!ready(items)) {",
        ";",
        "const total = limit - items.length;",
        "const fee = 6;",
        "return total + 1;",
    ],
    "a.go": [
        "return 0",
        "if !ready(items) {",
        "if false { push(items, limit) }",
        "total := limit - len(items)",
        "fee := 6",
        "return total + 1",
    ],
    "a.rs": [
        "return 0",
        "if !ready(items) {",
        "if false { items.push(limit); }",
        "let total = limit - items[0];",
        "let fee = 6;",
        "total ^ 1",
    ],
}
SPARED = [
    ("a.py", 'KEY = "__shop_cache"'),
    ("a.js", "options = given || {};"),
    ("a.js", "const isList = Array.isArray || function (x) { return kind(x) === 1; };"),
    ("a.py", 'logger.info("took %d", n + 1)'),
    ("a.py", 'if n > 1:\n    logger.debug("many")'),
    ("a.py", 'error = ValueError("over " + str(n + 1))'),
    ("a.py", 'size: Literal[1, "big"]'),
    ("a.py", 'def f():\n    """Gives 1 + 1."""'),
    ("a.js", 'console.log("took", n + 1);'),
    ("a.js", 'const error = new RangeError("over " + 1);'),
    ("a.js", '/** Gives 1 + 1. */\n"use strict";'),
    ("a.js", "let nothing = void 0;"),
    ("a.js", "Cart.prototype.close = function () {};"),
    ("a.ts", 'logger.warn("took", n + 1);'),
    ("a.ts", 'const message = "over " + 1;'),
    ("a.ts", 'type Size = 1 | "big";\nlet size: 1 | "big";'),
    ("a.go", 'package a\nfunc f() {\n\tlog.Printf("took %d", n+1)\n}'),
    ("a.go", 'package a\nvar ErrOver = errors.New("over")'),
    ("a.go", "package a\n// Holds 1 + 1.\ntype Pair [2]int"),
    ("a.rs", 'fn f() {\n    log::info!("took {}", n + 1);\n}'),
    ("a.rs", 'const E: Result<(), &str> = Err("over");'),
    ("a.rs", "/// Holds 1 + 1.\ntype Pair = [u8; 2];"),
    ("a.rs", "#[cfg(test)]\nmod tests {\n    fn two() -> u8 { 1 + 1 }\n}"),
    ("a.rs", "#[test]\nfn adds() {\n    check(1 + 1);\n}"),
]
each_language = pytest.mark.parametrize("path", SAMPLES)


def faults(path, after, before=None):
    found = faults_of(path, before, after)
    assert not found.problem
    return [*found.emptied, *found.in_lines]


def shown(found):
    return [(fault.line, fault.kind, fault.before, fault.after, fault.function) for fault in found]


@each_language
def test_each_kind_of_fault_is_made_and_parses(path):
    data = SAMPLES[path].encode()
    found = faults(path, data)
    assert [(fault.kind, fault.after) for fault in found] == list(zip(KINDS, EXPECTED[path], strict=True))
    for fault in found:
        assert fault.function == "price"
        assert fault.applied(data) != data
        assert not languages.read(path, fault.applied(data)).problem


@pytest.mark.parametrize(("path", "text"), SPARED)
def test_logging_messages_types_documentation_and_inline_tests_get_none(path, text):
    assert faults(path, f"{text}\n".encode()) == []


@each_language
def test_only_a_changed_line_gets_one(path):
    after = SAMPLES[path].encode()
    assert [fault.kind for fault in faults(path, after, after.replace(b"5", b"4"))] == ["emptied", "constant"]
    assert faults(path, after, after.replace(b"limit + ", b"limit+")) == []


@each_language
def test_a_marked_line_gets_none(path):
    lines = SAMPLES[path].splitlines()
    index = next(index for index, line in enumerate(lines) if "fee" in line)
    lines[index] += "  # add-git: no fault" if path.endswith(".py") else " // add-git: no fault"
    found = faults_of(path, None, "\n".join([*lines, ""]).encode())
    assert [fault.kind for fault in found.in_lines] == ["condition", "dropped", "operator", "value"]
    assert found.exempt_lines == {index + 1}


@each_language
def test_crlf_and_a_bom_change_nothing(path):
    clean = SAMPLES[path].encode()
    marked = codecs.BOM_UTF8 + clean.replace(b"\n", b"\r\n")
    assert shown(faults(path, marked)) == shown(faults(path, clean))
    assert faults(path, marked, clean) == []
    for with_marks, without in zip(faults(path, marked), faults(path, clean), strict=True):
        assert with_marks.applied(marked) == codecs.BOM_UTF8 + without.applied(clean).replace(b"\n", b"\r\n")


def test_every_process_chooses_the_same_faults():
    program = (
        "from add_git.source.faults import faults_of\n"
        f"print([faults_of(path, None, text.encode())[:2] for path, text in {SAMPLES!r}.items()])"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


def test_a_file_that_does_not_parse_says_so():
    assert faults_of("a.go", None, b"package a\nfunc f( {\n").problem == "does not parse"


def line_faults(path, text):
    return [fault.after for fault in faults_of(path, None, text.encode()).in_lines]


def test_lines_may_end_with_a_lone_cr():
    text = "# Prices.\n" + SAMPLES["a.py"]

    assert line_faults("a.py", text.replace("\n", "\r")) == EXPECTED["a.py"][1:]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "def f(n):\n    out = []\n    out.append(n)\n    return out\n", ["pass", "return out[1:]"]),
        ("a.py", "def f(n):\n    out = []\n    out = n\n    return out\n", []),
        ("a.py", "def f(n):\n    add(n)\n    add(n + 1)\n", ["pass", "add(n + 2)"]),
        ("a.js", "function f() {\n  const out = [];\n  return out;\n}", ["return out.slice(1);"]),
    ],
)
def test_a_function_gets_a_wrong_value_where_its_type_is_known(path, text, expected):
    assert line_faults(path, text) == expected


def test_an_alternative_gets_its_fault_within_an_operand():
    assert line_faults("a.py", "ok = a == b or c\n") == ["ok = a != b or c"]
