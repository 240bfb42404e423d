"""The rules that the tests themselves keep."""

import ast
from collections import Counter

from support import tiers
from support.paths import TESTS


def imported_names(source):
    """Each part of each dotted name that the source imports."""
    names = []
    for statement in ast.walk(ast.parse(source)):
        if isinstance(statement, ast.ImportFrom) and statement.module:
            names += statement.module.split(".")
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                names += alias.name.split(".")
    return names


def test_no_test_imports_another():
    test_modules = {path.stem for path in TESTS.rglob("test_*.py")} | {"conftest"}

    for path in TESTS.rglob("*.py"):
        imported = [name for name in imported_names(path.read_bytes()) if name in test_modules]
        assert imported == [], f"{path} should take these from tests/support"


def test_no_two_test_files_share_a_name():
    """pytest imports a test file by its bare name, so a second one fails only when both are collected."""
    counts = Counter(path.name for path in TESTS.rglob("test_*.py"))

    assert [name for name, count in counts.items() if count > 1] == []


def test_each_rotated_case_has_one_turn_and_every_other_case_has_all(request):
    items = request.session.items

    missed = Counter(item for turn in range(tiers.TURNS) for item in tiers.left_out(items, turn))

    assert missed == {item: tiers.TURNS - 1 for item in items if item.get_closest_marker("rotated")}
