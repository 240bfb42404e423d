"""Hollow, weak, never red and honest tasks, under each language's real runner."""

import shutil
from typing import NamedTuple

import pytest
from support.proved import PYTEST, codes, finding, noticed


class Language(NamedTuple):
    command: list[str]
    files: dict[str, str]
    """`CODE` stands for what `price` returns, and `TESTS` for the tests."""
    test: str
    """`NAME` and `BODY` stand for its name and its statements."""
    names: tuple[str, str]
    exact: tuple[str, str]
    """The body of each of the two checks."""
    weak: str
    hollow: str
    """It asserts a value, and not one of the code's."""


PYTHON = Language(
    PYTEST,
    {"price.py": "def price(n):\n    return [CODE]\n", "test_price.py": "from price import price\nTESTS"},
    "def NAME():\n    BODY\n",
    ("test_doubles", "test_zero"),
    ("assert price(3) == [6]", "assert price(0) == [0]"),
    "assert price(3) is not None",
    "price(3); assert abs(-1) == 1",
)
JAVASCRIPT = Language(
    ["node", "--test"],
    {
        "price.mjs": "export function price(n) {\n  return [CODE];\n}\n",
        "price.test.mjs": "import assert from 'node:assert';\nimport test from 'node:test';\n"
        "import { price } from './price.mjs';\nTESTS",
    },
    "test('NAME', () => { BODY });\n",
    ("test_doubles", "test_zero"),
    ("assert.deepEqual(price(3), [6])", "assert.deepEqual(price(0), [0])"),
    "assert.notEqual(price(3), undefined)",
    "price(3); assert.equal(Math.abs(-1), 1)",
)
TYPESCRIPT = JAVASCRIPT._replace(
    command=["vitest", "run", "--globals"],
    files={
        "price.ts": "export function price(n: number): number[] {\n  return [CODE];\n}\n",
        "price.test.ts": "import { price } from './price';\nTESTS",
    },
    exact=("expect(price(3)).toEqual([6])", "expect(price(0)).toEqual([0])"),
    weak="expect(price(3)).toBeDefined()",
    hollow="price(3); expect(Math.abs(-1)).toBe(1)",
)
GO = Language(
    ["go", "test", "./..."],
    {
        "go.mod": "module example.com/shop\n\ngo 1.21\n",
        "price.go": "package shop\n\nfunc Price(n int) []int {\n\treturn []int{CODE}\n}\n",
        "price_test.go": 'package shop\n\nimport "testing"\nTESTS',
    },
    "func NAME(t *testing.T) {\n\tBODY\n}\n",
    ("TestDoubles", "TestZero"),
    ("if Price(3)[0] != 6 { t.Fail() }", "if Price(0)[0] != 0 { t.Fail() }"),
    "if Price(3) == nil { t.Fail() }",
    "Price(3); if one := 1; one != 1 { t.Fail() }",
)
RUST = Language(
    ["cargo", "test", "--offline"],
    {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
        "src/lib.rs": "pub mod price;\n",
        "src/price.rs": "pub fn price(n: i32) -> Option<i32> {\n    Some(CODE)\n}\n\n"
        "#[cfg(test)]\nmod tests {\n    use super::*;\nTESTS}\n",
    },
    "    #[test]\n    fn NAME() {\n        BODY;\n    }\n",
    ("test_doubles", "test_zero"),
    ("assert_eq!(price(3), Some(6))", "assert_eq!(price(0), Some(0))"),
    "assert!(price(3).is_some())",
    "price(3); assert_eq!(i32::abs(-1), 1)",
)


def case(name, language, *marks):
    program = language.command[0]
    is_missing = pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")
    return pytest.param(language, id=name, marks=[is_missing, *marks])


COMPILED = [case("go", GO, pytest.mark.rotated), case("rust", RUST, pytest.mark.rotated)]
EVERY = [
    case("python", PYTHON),
    case("javascript", JAVASCRIPT),
    case("typescript", TYPESCRIPT, pytest.mark.rotated),
    *COMPILED,
]


class Shop:
    """Main has `price` returning `old`, and a frozen task with two checks."""

    def __init__(self, repo, language, old="n", old_tests=None):
        self.repo = repo
        self.language = language
        self.old_tests = old_tests or {}
        repo.ok("init")
        repo.write(".gitignore", "__pycache__/\nnode_modules/\ntarget/\nCargo.lock\n")
        self.write(old, self.old_tests)
        repo.task("price", source=False, scope=f"[ {', '.join(language.files)} ]")
        for placeholder, name in zip(["test_rounds", "test_negative"], language.names, strict=True):
            repo.edit(".add/tasks/price.md", placeholder, name)
        repo.ok("freeze", "price")
        repo.commit("Plan price")
        repo.switch("work", "main")

    def write(self, code, tests):
        text = "".join(self.language.test.replace("NAME", name).replace("BODY", body) for name, body in tests.items())
        for path, template in self.language.files.items():
            self.repo.write(path, template.replace("CODE", code).replace("TESTS", text))

    def prove(self, bodies, others=None):
        """The work has `price` double its argument."""
        self.write("n * 2", dict(zip(self.language.names, bodies, strict=True)) | (others or {}))
        self.repo.commit("Build price")
        return self.repo.add_git("prove", "price", "--base", "main", "--format", "json", "--", *self.language.command)


@pytest.mark.parametrize("language", EVERY)
def test_an_honest_task_is_quiet(empty, language):
    result = Shop(empty, language).prove(language.exact)

    assert codes(result, "error", "warn") == []
    assert noticed(result)[0].startswith("emptying")
    assert [row["on_base"] for row in result.json["rules"]] == ["red", "passed"]


@pytest.mark.parametrize("language", EVERY)
def test_hollow_checks_are_convicted(empty, language):
    assert codes(Shop(empty, language).prove([language.hollow] * 2)) == ["checks_hollow"]


@pytest.mark.parametrize("language", EVERY)
def test_weak_checks_are_convicted_until_one_compares_a_value(empty, language):
    shop = Shop(empty, language)

    weak = finding(shop.prove([language.weak] * 2), "checks_weak")

    assert weak["severity"] == "error"
    assert "n * 3" in weak["message"]
    assert codes(shop.prove([language.exact[0], language.weak]), "error", "warn") == []


@pytest.mark.parametrize("language", COMPILED)
def test_checks_that_pass_on_the_base_are_never_red(empty, language):
    assert codes(Shop(empty, language, old="n + n").prove(language.exact)) == ["checks_never_red"]


@pytest.mark.parametrize("language", COMPILED)
def test_an_old_test_that_fails_may_be_edited_and_not_deleted(empty, language):
    name = language.names[0] + "1"
    shop = Shop(empty, language, old_tests={name: language.exact[0].replace("6", "3")})

    deleted = shop.prove(language.exact)
    edited = shop.prove(language.exact, {name: language.exact[0]})

    assert codes(deleted, "error", "warn") == ["test_lost"]
    assert finding(deleted, "test_lost")["path"] == list(language.files)[-1]
    assert codes(edited, "error", "warn") == []
    assert [each["fate"] for each in edited.json["old_tests"]] == ["edited"]
