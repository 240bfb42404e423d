import runpy

import pytest
from support.engine import ENGINE

from add_git.bundle import contract, templates
from add_git.bundle.node import Node


def unnoticed(body):
    """The lines of a scaffold that must be filled in, and would not stop a freeze."""
    node = Node("tasks/a.md", body)
    lines = [contract.card_goal(node)[1]]
    for name in ("RULES", "ASSUMPTIONS", "CHECKS", "EXIT"):
        lines += [line for line in node.section(name).lines if line.startswith("- ")]
    return [line for line in lines if contract.bracketed(line) and not contract.placeholder(line)]


@pytest.mark.parametrize(("kind", "keys"), [("task", {}), ("task", {"depth": "quick"}), ("milestone", {})])
def test_our_blanks_are_placeholders(kind, keys):
    assert unnoticed(templates.scaffold(kind, "A", "", keys)) == []


@pytest.mark.parametrize("kind", ["Task", "Milestone"])
def test_the_engines_blanks_are_placeholders(kind):
    bodies = runpy.run_path(str(ENGINE.with_name("add.py")))["BODIES"]

    assert unnoticed(f"---\ntype: {kind}\n---\n{bodies[kind]}") == []


def test_a_rule_may_mention_a_word_in_angle_brackets(repo):
    repo.task("price")
    repo.edit(".add/tasks/price.md", "rounds down", "reads <n> <unit> from <file> for a <task>")

    repo.freeze_run_gate("price")

    assert repo.errors() == []
