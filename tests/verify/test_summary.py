"""The reviewer's summary of real changes."""

import re

import pytest
from markdown_it import MarkdownIt
from support import sealed_task
from support.policy import BASE, PERSON, finish, plan

PRICE = ".add/tasks/price.md"
WORKFLOW = ".github/workflows/check.yml"
NOTHING = "Nothing for a reviewer to decide"
ROUNDS = "def test_rounds():\n    assert price(1.9) == 1\n"
NEGATIVE = "def test_negative():\n    assert price(-1) is None\n"
WEAKER = "def test_negative():\n    assert True\n"


def summary(repo, *options):
    """With commit ids taken out."""
    result = repo.add_git("verify", "--format", "markdown", *(options or BASE))
    assert result.code in (0, 1), result.output
    return re.sub(r"\b[0-9a-f]{10}\b", "ID", result.stdout)


def section(page, title):
    assert f"\n### {title}\n" in page, page
    return page.partition(f"\n### {title}\n")[2].partition("\n### ")[0]


def commits_as(monkeypatch, name):
    monkeypatch.setenv("GIT_AUTHOR_NAME", name)
    monkeypatch.setenv("GIT_COMMITTER_NAME", name)


@pytest.fixture
def planned(repo, monkeypatch):
    """Ann has frozen `price` on main, and Bot works on a branch."""
    commits_as(monkeypatch, "Ann")
    repo.write(WORKFLOW, "steps:\n  - run: add-git verify --strict\n  - run: pytest\n")
    plan(repo, price={})
    commits_as(monkeypatch, "Bot")
    return repo


@pytest.fixture
def done(planned):
    finish(planned, "price")
    planned.git("branch", "-f", "main")
    return planned


def test_honest_work_has_nothing_to_decide_and_shows_its_evidence(planned):
    planned.write("src/price/code.py", "PRICE = 2\n")
    finish(planned, "price", "--by", "bob")

    page = summary(planned)

    assert NOTHING in page
    assert len(page.splitlines()) < 25
    assert "- frozen by ann (human), committed by Ann in ID" in page
    assert "- PASS by bob (process), committed by Bot in ID" in page
    assert "- runs/1.md passed on this code: `sh -c " in page
    assert "| **M1** price rounds down | `test_rounds` | passed |" in page


def test_a_deleted_rule_heads_the_summary_with_who_froze_each_version(planned):
    planned.drop_lines(PRICE, "R:NEGATIVE")
    planned.ok("freeze", "price", *PERSON)
    finish(planned, "price")

    page = summary(planned)

    assert re.findall("\n### (.*)", page)[0] == "Changed contracts"
    assert "```diff\n- rule: R:NEGATIVE price is never negative" in page
    assert "- in the base: frozen by ann (human), committed by Ann in ID" in page
    assert "- in this change: frozen again by ann (human), committed by Bot in ID" in page


def test_a_reopened_task_is_no_longer_done(done):
    done.ok("reopen", "price", "--to", "build", "--by", "bob", "--reason", "it rounds up")

    listed = section(summary(done), "Tasks that are no longer done")

    assert "**price**: done → build" in listed
    assert "reopened by bob (process), not committed yet. Reason: it rounds up" in listed


def test_a_deleted_task_is_named_as_deleted(done):
    done.remove(PRICE)

    page = summary(done)

    assert "The check fails until its findings are cured." in page
    assert "- in this change: the task is deleted" in section(page, "Changed contracts")
    assert "**price**: done → deleted" in section(page, "Tasks that are no longer done")


def test_an_accepted_risk_gives_its_reason_and_a_squash_keeps_its_author(planned, monkeypatch):
    planned.record_run("price")
    planned.ok("gate", "price", "RISK-ACCEPTED", *PERSON, "--reason", "no load test")
    monkeypatch.setenv("GIT_COMMITTER_NAME", "GitHub")
    planned.commit()

    listed = section(summary(planned), "Accepted risks")

    assert "RISK-ACCEPTED by ann (human), committed by GitHub in ID (author: Bot). Reason: no load test" in listed


def test_a_looser_judge_is_shown(planned):
    planned.write(".add-git.yaml", "waivers:\n  - { code: gate_stale, path: '.add/**', reason: in a hurry }\n")
    planned.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ auth ]")
    planned.drop_lines(WORKFLOW, "add-git")
    planned.write(".github/workflows/release.yml", "steps: []\n")

    page = summary(planned)

    assert "| `gate_stale` | `.add/**` | in a hurry |" in section(page, "New waivers")
    edits = section(page, "Changes to add-git's own configuration")
    assert "\n-policy: required\n" in edits
    assert "\n+auth\n" in edits
    assert "\n-  - run: add-git verify --strict\n" in edits
    assert "release.yml" not in edits


def test_new_line_ends_change_no_setting(planned):
    planned.write(".add-git.yaml", "policy: required \r\n")

    assert NOTHING in summary(planned)


def test_each_sensitive_file_has_its_gate_or_says_that_it_has_none(repo):
    repo.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ src ]")
    plan(repo, price={}, tax={})
    for folder in ("price", "tax", "other"):
        repo.write(f"src/{folder}/code.py", "CHANGED = True\n")
    finish(repo, "price", *PERSON)

    listed = section(summary(repo), "Sensitive files")

    assert "| `src/price/code.py` | **price**: PASS by ann (human), committed by " in listed
    assert "| `src/tax/code.py` | **No gate.** It is in the scope of tax, which is not done" in listed
    assert "| `src/other/code.py` | **No gate.** No task" in listed


def test_files_outside_the_scope_or_under_a_rail_are_unowned_and_shared_ones_are_not(repo):
    plan(repo, "shared: [CHANGELOG.md]\n", price={"rails": "[ src/price/spec.py ]"})
    for path in ("CHANGELOG.md", "setup.py", "src/price/code.py", "src/price/spec.py"):
        repo.write(path, "changed\n")
    finish(repo, "price")

    listed = section(summary(repo), "Changed files that no task owns")

    assert re.findall("- `(.*)`", listed) == ["setup.py", "src/price/spec.py"]


@pytest.mark.rotated
@pytest.mark.parametrize(
    ("files", "rows"),
    [
        ({"test_price.py": ROUNDS + NEGATIVE + "def test_more():\n    assert more\n"}, []),
        ({"test_price.py": ROUNDS, "test_moved.py": NEGATIVE}, []),
        ({"test_price.py": ROUNDS + NEGATIVE.replace("negative", "renamed")}, []),
        ({"test_price.py": ROUNDS + NEGATIVE.replace(":\n", ":  # why\n\n")}, []),
        ({"test_price.py": ROUNDS + WEAKER}, [("test_negative", "edited")]),
        ({"test_moved.py": ROUNDS + WEAKER}, [("test_negative", "edited")]),
        ({"test_price.py": ROUNDS}, [("test_negative", "**gone**")]),
        ({}, [("test_rounds", "**gone**"), ("test_negative", "**gone**")]),
    ],
)
def test_a_done_task_shows_its_edited_and_lost_checks(done, files, rows):
    done.write("test_price.py", ROUNDS + NEGATIVE)
    done.commit()
    done.git("branch", "-f", "main")
    done.remove("test_price.py")
    for path, text in files.items():
        done.write(path, text)

    assert re.findall(r"\| price \| `(\w+)` \| `test_price.py` \| (\S+) \|", summary(done)) == rows


def test_a_commit_sealed_task_shows_its_edited_check_and_no_namesake(repo):
    repo.write("tests/test_other.py", "def test_flat(): assert other\n")
    sealed_task.seal(repo)
    sealed_task.build(repo)
    sealed_task.verify(repo)
    repo.land()
    for path in (sealed_task.CHECK, "tests/test_other.py"):
        repo.write(path, "def test_flat(): pass\n")

    listed = section(summary(repo), "Done tasks whose checks were edited or lost")

    assert "| fee | `tests/test_fee.py::test_flat` | `tests/test_fee.py` | edited |" in listed
    assert "test_other" not in listed


def test_a_commit_sealed_task_is_as_plain(repo, monkeypatch):
    repo.land()
    commits_as(monkeypatch, "Bot")
    sealed_task.seal(repo)
    sealed_task.build(repo)
    sealed_task.verify(repo)

    page = summary(repo)

    assert "**For a reviewer to decide:** 1 new task." in page
    assert "- frozen, committed by Bot in ID\n- PASS, committed by Bot in ID" in page
    assert "| **M1** the fee is flat | `tests/test_fee.py::test_flat` | verdict PASS |" in page


def test_a_commit_sealed_task_shows_a_reworded_rule_and_an_accepted_risk(repo):
    sealed_task.seal(repo)
    repo.land()
    repo.edit(sealed_task.TASK, "the fee is flat", "the fee is low")
    repo.commit("refreeze(fee): less")
    sealed_task.build(repo)
    sealed_task.verify(repo, "RISK-ACCEPTED")

    page = summary(repo)

    assert "- rule: M1 the fee is flat\n+ rule: M1 the fee is low" in section(page, "Changed contracts")
    assert "**fee**: RISK-ACCEPTED, committed by " in section(page, "Accepted risks")


def test_an_audit_does_not_claim_that_there_is_nothing_to_decide(done):
    assert "Nothing was compared with a base" in summary(done, "--history")


def test_no_text_of_a_change_becomes_markup(planned, monkeypatch):
    hostile = "<IMG src=x> [x](y) | ``` *z* @ann"
    commits_as(monkeypatch, "[x](y) *z* @ann")
    planned.edit(PRICE, "price rounds down", hostile)
    planned.edit(PRICE, "The price", f'"{hostile}"')
    planned.ok("freeze", "price", "--by", hostile, "--authority", "human")
    planned.write(f"{hostile}\n# x", "")
    planned.append(WORKFLOW, f"```\n{hostile}\n")
    planned.append(".add-git.yaml", f"waivers: [ {{ code: gate_stale, path: '{hostile}', reason: '{hostile}' }} ]\n")
    finish(planned, "price")

    html = MarkdownIt("commonmark").enable("table").render(summary(planned))

    assert {"img", "a", "em", "h1"}.isdisjoint(re.findall(r"<(\w+)", html.lower()))
    assert "@ann" in html
    assert "@ann" not in re.sub(r"(?s)<code.*?</code>", "", html)


def test_verify_new_gives_the_same_decisions(repo):
    plan(repo, price={}, tax={})
    repo.drop_lines(PRICE, "R:NEGATIVE")
    repo.ok("freeze", "price", *PERSON)
    repo.write("setup.py", "")
    finish(repo, "price")
    whole = summary(repo)

    page = summary(repo, "--new", "--rev", "HEAD", *BASE)

    assert re.findall("### .*", page) == re.findall("### .*", whole)
    assert "### Changed contracts" in page
