"""The cure that each finding of `prove` prints clears it, and leaves `verify` content."""

import pytest
from support import sealed_task
from support.proved import (
    FEE_CHECK,
    HOLLOW,
    PRICE,
    PRICE_TESTS,
    REPORT,
    SMALL_RUNNER,
    TAX,
    build_price,
    codes,
    finding,
    land,
    prove,
    type_a_verdict,
)

WRONG_PRICE = PRICE.replace("int", "round")


def follow(repo, fix):
    repo.cure(fix, [*SMALL_RUNNER, REPORT])
    repo.commit()


def assert_clear(repo):
    assert codes(prove(repo), "error", "warn") == []
    assert repo.errors("--base", "main") == []


@pytest.mark.rotated
@pytest.mark.parametrize("sensitivity", ["", "data"])
@pytest.mark.parametrize(
    ("code", "shortcut"),
    [("check_refuted", {"code": WRONG_PRICE}), ("checks_hollow", {"tests": HOLLOW.format("assert True")})],
)
def test_mending_and_renewing(project, code, shortcut, sensitivity):
    signing = ["--by", "ann", "--authority", "human"]
    project.edit(".add/tasks/price.md", "status:", f"sensitivity: {sensitivity or 'none'}\nstatus:")
    project.ok("freeze", "price", *signing)
    land(project)
    build_price(project, **shortcut, signing=signing)
    fix = finding(prove(project), code)["fix"]

    project.write("price.py", PRICE)
    project.write("tests/test_price.py", PRICE_TESTS)
    follow(project, fix)

    assert_clear(project)


def test_a_commit_sealed_task_is_sealed_again(project):
    type_a_verdict(project, "def fee(cents):\n    return 5\n", check="def test_flat():\n    assert True\n")
    fix = finding(prove(project), "checks_hollow")["fix"]

    project.write(sealed_task.CHECK, FEE_CHECK)
    project.git("add", "--all")
    follow(project, fix)

    assert_clear(project)


def test_an_open_task_is_not_told_to_renew(project):
    project.write("price.py", WRONG_PRICE)
    project.write("tests/test_price.py", PRICE_TESTS)
    project.commit()

    assert "add-git" not in finding(prove(project, "price"), "check_refuted")["fix"]


def test_dropping_a_task_whose_feature_is_removed(project):
    project.remove("tax.py")
    project.remove("tests/test_tax.py")
    build_price(project)
    fix = finding(prove(project), "done_broken")["fix"]

    follow(project, fix.removesuffix(", if its feature is being removed"))

    assert codes(prove(project), "error", "warn") == []


def test_gating_an_archived_task_again(project):
    project.edit(".add/tasks/tax.md", "status: done", "status: archived")
    project.write("tax.py", TAX.replace("// 10", "// 9"))
    project.edit("tests/test_tax.py", "tax(19) == 1", "tax(19) == 2")
    project.commit()

    follow(project, finding(prove(project), "check_rewritten")["fix"])

    assert codes(prove(project), "error", "warn") == []


@pytest.mark.parametrize("named", [[], ["price"]])
def test_gating_a_rewritten_check_again(project, named):
    build_price(project)
    project.write("tax.py", TAX.replace("// 10", "// 9"))
    project.edit("tests/test_tax.py", "tax(19) == 1", "tax(19) == 2")
    project.commit()

    follow(project, finding(prove(project), "check_rewritten")["fix"])

    assert codes(prove(project, *named), "error", "warn") == []
