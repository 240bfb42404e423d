import pytest
from support import sealed_task
from support.policy import BASE, REQUIRED, finish, plan

FILE = "tests/test_price.py"
TESTS = "def test_rounds():\n    assert price(1.5) == 1\n\n\ndef test_negative():\n    assert not price(-1)\n"


@pytest.fixture
def landed(repo):
    repo.write(FILE, TESTS)
    plan(repo, price={})
    finish(repo, "price")
    repo.git("branch", "-f", "main")
    return repo


@pytest.mark.parametrize("choice", [0, 1], ids=["put it back", "drop the task"])
def test_a_deleted_file_of_checks_and_its_cures(landed, choice):
    landed.remove(FILE)
    found = landed.finding("check_removed", *BASE)
    assert found["severity"] == "error"
    assert f"test_rounds, which was in {FILE}" in found["message"]

    landed.cure(found["fix"].split("; or, ")[choice])

    assert landed.errors(*BASE) == []


@pytest.mark.parametrize(
    "moved", [TESTS.replace("1.5", "1.6"), TESTS.replace("def test_", "def test_price_").replace("\n", "\r\n")]
)
def test_a_test_that_moved_or_was_renamed_is_there(landed, moved):
    landed.remove(FILE)
    landed.write("tests/unit/test_money.py", moved)

    assert landed.lacks("check_removed", *BASE, "-v")


def test_deleting_a_namesake_loses_nothing(landed):
    landed.write("tests/test_other.py", TESTS)
    landed.land()
    landed.remove("tests/test_other.py")

    assert landed.lacks("check_removed", *BASE, "-v")


def test_a_title_in_a_script_is_found(repo):
    repo.write("price.test.js", "describe('price', () => {\n  it('rounds down', () => { check() })\n})\n")
    repo.task("price")
    repo.edit(".add/tasks/price.md", "test_rounds", "price > rounds down")
    repo.type_done("price")
    repo.land()
    repo.remove("price.test.js")

    assert repo.finding("check_removed", *BASE, "-v")["severity"] == "info"


def test_a_commit_sealed_task_is_only_warned_and_a_namesake_does_not_excuse_it(repo):
    repo.write(".add-git.yaml", REQUIRED)
    repo.write("tests/test_other.py", "def test_flat(): pass\n")
    sealed_task.seal(repo)
    sealed_task.build(repo)
    sealed_task.verify(repo)
    repo.land()
    repo.remove(sealed_task.CHECK)

    assert repo.finding("check_removed", *BASE)["severity"] == "warn"
