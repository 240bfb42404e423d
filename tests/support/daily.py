"""A small shop whose tasks are taken with start, finish and land."""

from support.proved import PYTEST
from support.repo import Repo

RULE = ("--rule", "it rounds down => test_rounds")
SCOPE = ("--scope", "price.py", "--scope", "test_price.py")
TASK = ".add/tasks/price.md"
CODE = "def price(cents):\n    return cents // 100\n"
TESTS = "from price import price\n\n\ndef test_rounds():\n    assert [price(199), price(200)] == [1, 2]\n"


def never_seen(repo):
    """It has no .gitignore, so Python's bytecode shows as untracked."""
    repo.write("README.md", "A shop.\n")
    repo.commit()
    return repo


def start(repo, *options, slug="price"):
    return Repo(repo.ok("start", slug, *options, "--format", "json").json["path"])


def build(lane, code=CODE, tests=TESTS):
    lane.write("price.py", code)
    lane.write("test_price.py", tests)
    return lane


def finish(lane, *options, command=PYTEST):
    return lane.add_git("finish", *options, "--", *command)


def subjects(repo, commits="main..HEAD"):
    return repo.git("log", "--reverse", "--format=%s", commits).stdout.splitlines()
