"""What the readers find in one file."""

import pytest

from add_git.source import languages
from add_git.source.reader import Asserts, Import


def read(path, text):
    return languages.read(path, text.encode())


PYTHON = '''\
import os.path as p, shop
from ..tax import (rate as r, total)
from . import *
if typing.TYPE_CHECKING:
    from a import A
else:
    import b
TEXT = """
def fake():
    import nothing
"""
def plain():
    return "data/rates.json", "not a path"  # import nothing
@cached
def late():
    from c import d
'''


@pytest.mark.parametrize("text", [PYTHON, "\ufeff" + PYTHON.replace("\n", "\r\n").rstrip()], ids=["clean", "crlf"])
def test_python_imports(text):
    assert read("a.py", text).links.imports == (
        Import("os.path", (), 1),
        Import("shop", (), 1),
        Import("..tax", ("rate", "total"), 2),
        Import(".", (), 3, is_star=True),
        Import("a", ("A",), 5, is_type_only=True, is_conditional=True),
        Import("b", (), 7, is_conditional=True),
        Import("c", ("d",), 16),
    )


def test_only_strings_that_could_name_a_file_are_kept():
    assert read("a.py", PYTHON).links.strings == ("data/rates.json",)


def test_script_imports():
    text = """\
import main, { a as b, type C } from "./one";
import type { D } from "./two";
import * as all from "./three";
export { e as f } from "./four";
export type * from "./five";
import six = require("./six");
try { require("./seven") } catch {}
const page = <p>import {await import(`./eight`)}</p>; // import "./nothing"
"""
    links = read("a.tsx", text).links

    assert links.problem is None
    assert links.imports == (
        Import("./one", ("default", "a"), 1),
        Import("./one", ("C",), 1, is_type_only=True),
        Import("./two", ("D",), 2, is_type_only=True),
        Import("./three", (), 3, is_star=True),
        Import("./four", ("e",), 4),
        Import("./five", (), 5, is_star=True),
        Import("./six", (), 6),
        Import("./seven", (), 7, is_conditional=True),
        Import("./eight", (), 8, is_conditional=True),
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "import a.x\nfrom m import y as b\nc, *d = 1, 2\nclass e:\n    inner = 1\ndef f(): local = 1\n"),
        ("a.ts", "export const { a, x: [b] } = y, c = 1; export { z as d }; export type e = 1; export function f() {}"),
    ],
)
def test_names_that_a_file_defines(path, text):
    names = read(path, text).names

    assert names.defined == set("abcdef")
    assert names.lacks("g")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "from m import *"),
        ("a.py", "def __getattr__(name): ..."),
        ("a.py", "try:\n    import wanted\nexcept ImportError:\n    pass"),
        ("a.py", "def set_up():\n    global wanted\n    wanted = 1"),
        ("a.py", "globals().update(table)"),
        ("a.py", "def broken(:"),
        ("a.js", "export * from './b'"),
        ("a.js", "module.exports = make()"),
        ("a.ts", "export = thing"),
    ],
)
def test_name_that_may_be_there_is_not_said_to_be_lacking(path, text):
    names = read(path, text).names

    assert not names.lacks("wanted")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "class Cart:\n    class Empty:\n        def test_sum(self): pass"),
        (
            "a.js",
            "describe('Cart', () => {\n describe.each([1])(`Empty`, () => {\n fit('test_sum', () => {}) }) })",
        ),
    ],
)
def test_test_has_its_parents_and_line(path, text):
    [test] = read(path, text).tests

    assert test.name == "test_sum"
    assert test.parents == ("Cart", "Empty")
    assert test.line == 3


@pytest.mark.parametrize(
    ("path", "first", "reformatted", "edited"),
    [
        (
            "a.py",
            "def test_a():\n  if x: f('a\\n', 1)\n  g()",
            'def test_b():\r\n    """Doc."""\r\n    if (x):\r\n        f(\r\n"a\\n",  # why\r\n1,)\r\n    g()',
            "def test_a():\n  if x: f('a\\n', 1); g()",
        ),
        ("a.ts", "it('a', () => { f('a') })", 'it("b", () => {\n  f("a"); // why\n});', "it('a', () => { f('b') })"),
    ],
)
def test_digest_follows_only_what_the_body_does(path, first, reformatted, edited):
    digest = read(path, first).tests[0].digest

    assert read(path, reformatted).tests[0].digest == digest
    assert read(path, edited).tests[0].digest != digest


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "def test_a(): run()", Asserts.NOTHING),
        ("a.py", "def test_a(self): assert 1 == 1, why; self.assertTrue(True)", Asserts.CONSTANTS),
        ("a.py", "def test_a(): mock.assert_called_with(1)", Asserts.SOMETHING),
        ("a.py", "def test_a():\n    with pytest.raises(E): run()", Asserts.SOMETHING),
        ("a.py", "def test_a(): one()\ndef one(): one(); two()\ndef two(): assert x", Asserts.SOMETHING),
        ("a.js", "it('a', () => { run() })", Asserts.NOTHING),
        ("a.js", "it('a', () => { expect(true).toBe(true); assert.equal(1, 1) })", Asserts.CONSTANTS),
        ("a.js", "it('a', () => { expect(1).toBe(run()) })", Asserts.SOMETHING),
        ("a.js", "const same = (x) => assert(x); it('a', same)", Asserts.SOMETHING),
    ],
)
def test_what_a_test_asserts(path, text, expected):
    assert read(path, text).tests[0].asserts == expected


@pytest.mark.parametrize(
    ("path", "text", "problem"),
    [
        ("a.py", "import a\nx = (", "does not parse"),
        ("a.ts", "import {", "does not parse"),
        ("a.js", "a();" * 2000, "is minified"),
        ("a.py", "a\n" * 1_100_000, "is too large to read"),
    ],
    ids=["python", "typescript", "minified", "huge"],
)
def test_file_that_cannot_be_read_says_why(path, text, problem):
    assert read(path, text).links.problem == problem


def test_deep_nesting_is_read():
    [test] = read("a.js", "it('a', () => " + "[\n" * 3000 + "]\n" * 3000 + ")").tests

    assert test.asserts == Asserts.NOTHING
