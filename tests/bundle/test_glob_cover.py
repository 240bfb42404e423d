"""Whether one scope holds all that another could."""

import random
from functools import cache
from itertools import product

import pytest

from add_git.bundle.globs import ABF, FNMATCH, STARS, Glob, is_covered
from add_git.bundle.scope import Coverage, ScopeEntry

TOKENS = ["a", "b", "/", "*", "**", "**/", "?", "[ab]", "[!a]"]


def short_paths():
    for length in range(1, 8):
        for path in map("".join, product("abx/", repeat=length)):
            if "" not in path.split("/"):
                yield path


def covers(entries, other, existing=(), folders=()):
    def parsed(written):
        return ScopeEntry(written, exists={*existing, *folders}.__contains__)

    return Coverage(list(map(parsed, entries)), set(folders).__contains__).covers(parsed(other))


def test_containment_agrees_with_trying_every_short_path():
    chance = random.Random(1)
    paths = list(short_paths())
    patterns = sorted({"".join(chance.choices(TOKENS, k=chance.randint(1, 3))) for _ in range(100)})
    globs = {pattern: Glob(pattern) for pattern in patterns}
    matched = cache(lambda pattern: set(filter(globs[pattern].matches, paths)))

    for _ in range(2000):
        inner, *outer = chance.sample(patterns, chance.randint(2, 4))
        left_out = matched(inner).difference(*map(matched, outer))

        assert is_covered(globs[inner], [globs[each] for each in outer]) == (not left_out), (inner, outer)


@pytest.mark.parametrize(
    ("frozen", "edited"),
    [
        ("src/*.py", ["src/[!a]*.py"]),
        ("src/*.py", ["src/??*.py"]),
        ("src/**", ["src/*", "src/*/*/*/**"]),
        ("src/[a-e].py", ["src/[ab].py", "src/d.py", "src/e.py"]),
        ("src/*", ["src/[!.]*"]),
        ("src/lib", ["src/*"]),
    ],
)
def test_a_narrowed_scope_does_not_cover_the_frozen_one(frozen, edited):
    assert not covers(edited, frozen, folders=["src/lib"])


@pytest.mark.parametrize(
    ("frozen", "edited"),
    [
        ("src/*.py", ["src/a*.py", "src/[!a]*.py", "src/.py"]),
        ("src/[ab].py", ["src/a.py", "src/b.py"]),
        ("src/**", ["src/*", "src/*/**"]),
        ("src/lib", ["src/lib/*", "src/lib/*/**"]),
        ("src/lib", ["**/lib/**"]),
        ("src/*/x.py", ["src"]),
        ("src/new.py", ["**/*.py"]),
        ("app/[id]/page.tsx", ["app/**/*.tsx"]),
    ],
)
def test_a_scope_that_is_respelled_or_widened_covers_the_frozen_one(frozen, edited):
    assert covers(edited, frozen, existing=["app/[id]/page.tsx"], folders=["src/lib", "app/[id]"])


def test_an_exponential_question_stops_at_the_bound_and_proves_nothing(monkeypatch):
    monkeypatch.setattr("add_git.bundle.globs.MAX_WORK", 20_000)

    assert covers(["*a??", "other"], "*a?[!b]")
    assert not covers(["*a" + "?" * 40], "*a" + "?" * 39 + "[!b]")


@pytest.mark.parametrize(("run", "dialect"), [("**/", ABF), ("**/**", STARS), ("*", FNMATCH)])
def test_a_long_run_of_wildcards_makes_no_more_steps_than_a_short_one(run, dialect):
    assert Glob(run * 200, dialect).end == Glob(run * 2, dialect).end
