"""Lanes that share no file, and still bear on each other through their imports."""

import pytest
from support.lanes import build, stopped, trunk_changes
from support.repo import Repo

PREFLIGHT = {"command": "preflight"}
IMPORT = "\nfrom tax.code import TAX\n"


def branch(repo, name, files):
    repo.git("switch", "-qc", name, "main")
    for path, text in files.items():
        if text is None:
            repo.remove(path)
        else:
            repo.write(path, text)
    repo.commit(hooks=False)
    repo.switch("main")


def gated(shop, slug, text):
    lane = Repo(shop.ok("lane", slug).stdout.partition("next: cd ")[2].strip())
    lane.write(f"src/{slug}/code.py", text)
    lane.freeze_run_gate(slug)
    lane.commit(hooks=False)
    return lane


def configure(shop, text):
    shop.write(".add-git.yaml", text)
    shop.commit(hooks=False)


def test_a_rename_stops_in_preflight_and_in_land_until_it_is_cured(shop):
    price = gated(shop, "price", IMPORT)
    gated(shop, "tax", "VAT = 1\n")
    found = shop.finding("import_broken", **PREFLIGHT)
    assert (found["path"], found["line"], found["severity"]) == ("src/price/code.py", 2, "error")
    assert found["message"] == "task/price imports `TAX`, which task/tax takes out of src/tax/code.py"

    shop.ok("land", "tax")
    assert "which main takes out" in shop.finding("import_broken", **PREFLIGHT)["message"]
    said = stopped(shop, "price")
    assert "src/price/code.py:2" in said
    assert "in task/price, git merge main, then change this import or keep `TAX` in src/tax/code.py" in said

    price.git("merge", "--no-edit", "main")
    price.edit("src/price/code.py", "TAX", "VAT")
    price.commit(hooks=False)
    assert shop.lacks("import_broken", **PREFLIGHT)
    shop.cure(said.rpartition("fix: ")[2].strip())


def test_merging_the_trunk_does_not_hide_its_import_and_a_waiver_lets_it_land(shop):
    tax = gated(shop, "tax", "VAT = 1\n")
    shop.write("app.py", IMPORT)
    shop.commit(hooks=False)
    tax.git("merge", "--no-edit", "main")
    assert "main imports `TAX`, which task/tax takes out" in stopped(shop, "tax")
    configure(shop, "waivers:\n  - { code: import_broken, path: app.py, reason: unused }\n")
    shop.ok("land", "tax", "--", *shop.test_command())


def test_severity_applies_in_preflight(shop):
    configure(shop, "severity: { import_broken: warn }\n")
    branch(shop, "task/price", {"src/price/code.py": IMPORT})
    branch(shop, "task/tax", {"src/tax/code.py": None})
    assert shop.finding("import_broken", **PREFLIGHT)["severity"] == "warn"


def test_undeclared_need_ends_once_one_waits_for_the_other(shop):
    branch(shop, "task/price", {"src/price/code.py": IMPORT, "src/price/more.py": "from .code import TAX\n"})
    [found] = shop.findings(**PREFLIGHT)
    assert found["code"] == "undeclared_need"
    assert found["severity"] == "info"
    shop.task("price", source=False, depends_on="[ /tasks/tax.md ]")
    assert shop.findings(**PREFLIGHT) == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"lib": "a file\n"}, {"lib/a.txt": "in a folder\n"}),
        ({"src/fee/code.py": None, "src/cost/code.py": "FEE = 1\n"}, {"src/fee/more.py": "MORE = 1\n"}),
    ],
)
def test_lanes_that_share_no_path_can_conflict(shop, ours, theirs):
    branch(shop, "task/price", ours)
    branch(shop, "task/tax", theirs)
    assert shop.finding("lane_conflict", **PREFLIGHT)


def test_lanes_conflict_in_a_file_that_the_trunk_renamed_between_them(shop):
    branch(shop, "task/price", {"src/fee/code.py": "FEE = 2\n"})
    shop.git("mv", "src/fee/code.py", "src/fee/rate.py")
    shop.commit(hooks=False)
    branch(shop, "task/tax", {"src/fee/rate.py": "FEE = 1\nMORE = 1\n"})
    assert "task/price and task/tax" in shop.finding("lane_conflict", **PREFLIGHT)["message"]


@pytest.fixture
def reaching(shop):
    """The checks of `price` reach util.py, and a test of the trunk's reaches the code of `tax`."""
    checks = "def test_rounds(): ...\ndef test_negative(): ...\n"
    shop.write("tests/test_price.py", f"import util\n{checks}")
    shop.write("tests/test_till.py", "import src.tax.code\ndef test_till(): ...\n")
    for path in ("util.py", "NOTES.md"):
        shop.write(path, "")
    shop.commit(hooks=False)
    return shop


def test_land_needs_a_command_if_the_trunk_changed_what_the_checks_reach_even_once_it_is_merged(reaching):
    lane = build(reaching, "price")
    trunk_changes(reaching, "util.py")
    assert "1 file that its tests reach\n    util.py" in stopped(reaching, "price")
    lane.git("merge", "--no-edit", "main")
    said = stopped(reaching, "price")
    assert said.endswith("fix: add-git land price -- <test command>\n")


def test_land_needs_a_command_if_the_lane_changed_what_the_trunks_tests_reach(reaching):
    build(reaching, "tax")
    trunk_changes(reaching, "other.py")
    assert "src/tax/code.py" in stopped(reaching, "tax")


def test_land_needs_a_command_if_the_trunk_changed_code_that_no_reader_follows(reaching):
    build(reaching, "price")
    trunk_changes(reaching, "lib.rs")
    assert "cannot tell what the tests reach" in stopped(reaching, "price")


def test_land_needs_no_command_for_prose_and_what_no_test_reaches(reaching):
    build(reaching, "price")
    for path in ("NOTES.md", "other.py"):
        trunk_changes(reaching, path)
    assert "no test was run" in reaching.ok("land", "price").output
