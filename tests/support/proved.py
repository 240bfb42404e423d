"""A small Python project with real tests: `tax` is done on main, and `price` is frozen there."""

import sys

from support.repo import Repo

PYTEST = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
REPORT = "--junitxml=report.xml"

TAX = "def tax(cents):\n    return cents // 10\n"
TAX_TESTS = """\
from tax import tax


def test_tax_rounds():
    assert tax(19) == 1


def test_tax_negative():
    assert tax(0) == 0
"""
PRICE = "def price(euros):\n    return max(int(euros), 0)\n"
PRICE_TESTS = """\
from price import price


def test_price_rounds():
    assert price(1.9) == 1


def test_price_negative():
    assert price(-1) == 0
"""


def start(path):
    repo = Repo(path)
    repo.git("init", "-q")
    repo.ok("init")
    repo.write(".gitignore", "__pycache__/\nreport.xml\n")
    repo.write("conftest.py", "")
    plan(repo, "tax")
    repo.commit("Plan tax")
    repo.write("tax.py", TAX)
    repo.write("tests/test_tax.py", TAX_TESTS)
    claim(repo, "tax")
    plan(repo, "price")
    repo.commit("Plan price")
    repo.switch("work", "main")
    return repo


def plan(repo, slug, **keys):
    repo.task(slug, source=False, **{"scope": f"[ {slug}.py, tests/test_{slug}.py ]", **keys})
    repo.edit(f".add/tasks/{slug}.md", "- test_", f"- test_{slug}_")
    repo.ok("freeze", slug)


def claim(repo, slug):
    """Close the task with a command that only prints a green report, and commit."""
    green = {f"test_{slug}_rounds": "pass", f"test_{slug}_negative": "pass"}
    repo.record_run(slug, **green)
    repo.ok("gate", slug, "PASS")
    repo.commit(f"Build {slug}")


def build_price(repo, code=PRICE, tests=PRICE_TESTS):
    repo.write("price.py", code)
    repo.write("tests/test_price.py", tests)
    claim(repo, "price")


def prove(repo, *options, tests=()):
    return repo.add_git("prove", "--base", "main", "--format", "json", *options, "--", *PYTEST, *tests, REPORT)


def codes(result, *severities):
    assert result.code in (0, 1), result.output
    return sorted({each["code"] for each in result.json["findings"] if each["severity"] in (severities or ["error"])})
