import pytest
from support import proved, sealed_task
from support.policy import BASE, PERSON, REQUIRED, finish, plan

TASK = ".add/tasks/price.md"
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


@pytest.mark.parametrize("rest", ["", "# def test_negative():\n", "def test_other():\n    assert other\n"])
def test_a_check_deleted_from_a_file_that_stays(landed, rest):
    landed.write(FILE, TESTS.partition("def test_negative")[0] + rest)

    found = landed.finding("check_removed", *BASE)

    assert f"test_negative, which was in {FILE}" in found["message"]
    assert "test_rounds" not in found["message"]
    assert "-def test_negative" in landed.sh("sh", "-c", found["fix"].split("`")[1]).stdout


@pytest.mark.parametrize(
    "text",
    [
        TESTS.replace("1.5", "1.6"),
        TESTS.replace("test_negative", "test_below_zero"),
        TESTS.replace("def test_negative():", "def test_negative("),
        "class TestPrice:\n" + "".join(f"    {line}\n" for line in TESTS.replace("1.5", "1.6").splitlines()),
    ],
    ids=["edited", "renamed", "does not parse", "put in a class"],
)
def test_a_check_that_stays_in_its_file_is_there(landed, text):
    landed.write(FILE, text)

    assert landed.lacks("check_removed", *BASE, "-v")


def test_a_namesake_that_the_receipt_did_not_see_is_no_excuse(project):
    project.ok("reopen", "tax", "--to", "build", "--reason", "for a real report")
    project.ok("run", "tax", "--", *proved.PYTEST, proved.REPORT)
    project.ok("gate", "tax", "PASS")
    project.write("tests/test_other.py", "def test_tax_negative():\n    assert other\n")
    project.commit()
    project.git("branch", "-f", "main")
    project.write("tests/test_tax.py", proved.TAX_TESTS.partition("def test_tax_negative")[0])

    assert "test_tax_negative" in project.finding("check_removed", *BASE, "-v")["message"]


@pytest.mark.parametrize("lands_first", [False, True])
def test_to_archive_the_task_does_not_free_its_checks(landed, lands_first):
    landed.edit(TASK, "status: done", "status: archived")
    if lands_first:
        landed.commit()
        landed.git("branch", "-f", "main")
    landed.remove(FILE)

    landed.cure(landed.finding("check_removed", *BASE)["fix"].split("; or, ")[1])

    assert landed.lacks("check_removed", *BASE, "-v")


def test_to_archive_a_done_task_needs_its_floor(repo):
    plan(repo, price={"sensitivity": "data"})
    finish(repo, "price", *PERSON)
    repo.git("branch", "-f", "main")
    repo.edit(TASK, "status: done", "status: archived")
    assert repo.finding("drop_below_floor", *BASE)["severity"] == "error"

    repo.ok("drop", "price", "--reason", "no longer sold", *PERSON)
    repo.edit(TASK, "status: dropped", "status: archived")

    assert repo.lacks("drop_below_floor", *BASE, "-v")


def test_a_change_cannot_waive_the_check_that_it_removes(landed):
    landed.remove(FILE)
    landed.append(".add-git.yaml", f"\nwaivers: [{{ code: check_removed, path: {TASK}, reason: not needed }}]\n")

    assert landed.finding("check_removed", *BASE)["severity"] == "error"
