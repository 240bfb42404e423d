"""A small Python project with real tests: `tax` is done on main, and `price` is frozen there."""

import sys

from support import sealed_task
from support.paths import TESTS
from support.repo import Repo

PYTEST = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
SMALL_RUNNER = [sys.executable, "-IS", str(TESTS / "support/small_runner.py")]
REPORT = "--junitxml=report.xml"
NO_FAULTS = ["--max-time", "0"]
"""Tasks and old tests are still judged."""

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
HOLLOW = "import price\n\n\ndef test_price_rounds():\n    {0}\n\n\ndef test_price_negative():\n    {0}\n"
PRICE_TASK = ".add/tasks/price.md"
FEE_CHECK = "from src.fee.code import fee\n\n\ndef test_flat():\n    assert fee(1) == fee(2) == 5\n"


def start(path):
    repo = Repo(path)
    repo.git("init", "-q")
    repo.ok("init")
    repo.write(".gitignore", "__pycache__/\nreport.xml*\n")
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


def claim(repo, slug, signing=()):
    """Close the task with a command that only prints a green report, and commit."""
    green = {f"test_{slug}_rounds": "pass", f"test_{slug}_negative": "pass"}
    repo.record_run(slug, **green)
    repo.ok("gate", slug, "PASS", *signing)
    repo.commit(f"Build {slug}")


def build_price(repo, code=PRICE, tests=PRICE_TESTS, signing=()):
    repo.write("price.py", code)
    repo.write("tests/test_price.py", tests)
    claim(repo, "price", signing)


def replan_price(repo, old="", new="", **keys):
    """Have main hold another contract for `price`."""
    repo.task("price", source=False, **{"scope": "[ price.py, tests/test_price.py ]", **keys})
    repo.edit(PRICE_TASK, "- test_", "- test_price_")
    repo.edit(PRICE_TASK, old, new)
    if keys.get("depth") == "quick":
        repo.edit(PRICE_TASK, "covers: M1", "covers: goal")
        repo.edit(PRICE_TASK, "covers: R:NEGATIVE", "covers: G1")
    repo.ok("freeze", "price")
    land(repo)


def land(repo):
    repo.commit()
    repo.git("branch", "-f", "main")


def type_a_verdict(repo, code, check=FEE_CHECK):
    """Close `fee`, which commits seal, with no run at all."""
    repo.write(sealed_task.TASK, sealed_task.TEXT)
    repo.write(sealed_task.CHECK, check)
    repo.commit("freeze(fee): a flat fee")
    repo.write(sealed_task.CODE, code)
    repo.commit("Charge the fee")
    sealed_task.verify(repo)


def prove(repo, *options, tests=(), runner=SMALL_RUNNER, cwd="."):
    command = [*runner, *tests, REPORT]
    return repo.add_git("prove", "--base", "main", "--format", "json", *options, "--", *command, cwd=cwd)


def finding(result, code):
    return next(each for each in result.json["findings"] if each["code"] == code)


def noticed(result):
    return [row["noticed"] for row in result.json["rules"]]


def codes(result, *severities):
    assert result.code in (0, 1), result.output
    return sorted({each["code"] for each in result.json["findings"] if each["severity"] in (severities or ["error"])})


def runs_for_price(result):
    """How often the task's checks were run on other code."""
    return result.stderr.count("prove: price: ")
