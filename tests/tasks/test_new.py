"""`new` writes no node that `verify` would reject."""

import pytest


def test_a_task_that_would_close_a_cycle_is_refused(repo):
    repo.task("price", depends_on="[ /tasks/tax.md ]")

    assert "dependency_cycle" in repo.refused("new", "task", "tax", "--depends-on", "price")


def test_a_scaffold_does_not_take_the_place_of_a_stamped_task(frozen):
    frozen.land()
    frozen.remove(".add/tasks/price.md")

    assert "stamp_removed" in frozen.refused("new", "task", "price")


def test_a_task_that_a_sparse_checkout_hides_is_there_already(repo):
    repo.task("price")
    repo.commit()
    repo.git("sparse-checkout", "set", "--no-cone", "/*", "!/.add/tasks/price.md")

    assert "is there already" in repo.refused("new", "task", "price")


def test_an_error_in_another_node_does_not_stop_it(repo):
    repo.write(".add/tasks/broken.md", "no frontmatter\n")

    repo.ok("new", "task", "price")


def test_it_works_before_the_first_commit(empty):
    empty.ok("init")

    empty.ok("new", "task", "price")


RULES = ("--rule", "it rounds => test_rounds", "--rule", "to cents => test_rounds", "--reject", "debt => test_negative")


@pytest.mark.parametrize("depth", ["quick", "standard", "deep"])
def test_given_rules_freeze_with_no_editor_and_hold_the_gate(repo, depth):
    repo.write("price.py", "")
    made = repo.ok("new", "task", "price", "--depth", depth, "--scope", "price.py", *RULES, "--format", "json")
    assert made.json["next"] == "add-git start price"
    repo.ok("freeze", "price")

    repo.ok("run", "price", "--", *repo.test_command(test_negative="skip"))
    assert "test_negative" in repo.refused("gate", "price", "PASS")
    repo.ok("run", "price", "--", *repo.test_command())
    repo.ok("gate", "price", "PASS")


def test_text_of_a_rule_stays_text(repo):
    text = "{rules} x => y · $(z) `<a>`\n## CHECKS"
    repo.ok("new", "task", "price", "--rule", f"{text} => rounds a <div> down", "--reject", "a=>b", "--reject", "c=>d")

    rules = repo.ok("status", "price", "--format", "json").json["rules"]

    assert [rule["id"] for rule in rules] == ["M1", "R:REFUSED", "R:REFUSED_2"]
    assert rules[0]["text"] == text.replace("\n", " ")
    assert [check["test"] for check in rules[0]["checks"]] == ["rounds a <div> down"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("task", "--rule", "it rounds"), "names no test"),
        (("task", "--reject", "it rounds => "), "names no test"),
        (("task", "--rule", "=> test_a"), "has no text"),
        (("task", "--rule", "a => test_a · covers: M2"), "part of a check"),
        (("task", "--rule", "<what must hold> => test_a"), "still a placeholder"),
        (("task", "--rule", "a => <some test>"), "placeholder"),
        (("task", "--kind", "explore", "--rule", "a => test_a"), "no rules"),
        (("milestone", "--rule", "a => test_a"), "no rules"),
    ],
)
def test_bad_rule_is_refused_with_its_cause(repo, args, cause):
    assert cause in repo.refused("new", args[0], "price", *args[1:])
