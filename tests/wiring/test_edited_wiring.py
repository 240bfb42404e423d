"""What someone has edited is theirs."""

import pytest
from support.samples import ERRORS

SCRIPTS = (".git/hooks/pre-commit", ".git/hooks/add-git.sh", ".git/add-git-setup/merge-driver")
COMMANDS = ("install", "doctor --fix", "lane price", "uninstall")


def printed_fix(result):
    return result.output.partition("fix: ")[2].splitlines()[0]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_changes_a_script_that_was_edited(installed, command):
    installed.task("price")
    installed.freeze("price")
    installed.commit(hooks=False)
    for script in SCRIPTS:
        installed.edit(script, "# Written by", "echo mine >&2\n# Written by")
    before = [installed.read(script) for script in SCRIPTS]

    installed.ok(*command.split())

    assert [installed.read(script) for script in SCRIPTS] == before


def test_an_edited_hook_and_the_one_before_it_still_run_after_uninstall(repo):
    repo.script(".git/hooks/pre-commit", "echo earlier >&2")
    repo.ok("install")
    repo.append(".git/hooks/pre-commit", "echo appended >&2\n")

    result = repo.ok("uninstall")

    assert "left .git/hooks/pre-commit" in result.stdout
    assert repo.commit().stderr == "earlier\nappended\n"


def test_a_hook_that_lost_only_its_comment_is_not_wrapped_in_another(installed):
    installed.drop_lines(".git/hooks/pre-commit", "Written by")

    assert installed.ok("install").stdout.startswith("nothing to change")


def test_lines_at_the_end_of_pre_push_get_the_refs(installed):
    installed.with_origin()
    installed.append(".git/hooks/pre-push", "cat > .git/seen\n")
    installed.commit()

    installed.git("push")

    assert installed.read(".git/seen").startswith(f"refs/heads/main {installed.rev()}")


def test_lines_at_the_end_of_a_hook_do_not_undo_its_verdict(installed):
    installed.append(".git/hooks/pre-commit", "true\n")
    installed.write(".add/tasks/bad.md", ERRORS["type_empty"])

    assert installed.commit(check=False).code == 1


@pytest.mark.parametrize(
    ("script", "call"), list(zip(SCRIPTS, ["add-git.sh", 'hook "$hook"', "merge-driver"], strict=True))
)
def test_an_edit_that_turns_add_git_off_is_reported_and_its_cure_keeps_the_file(installed, script, call):
    installed.drop_lines(script, call)
    edited = installed.read(script)

    result = installed.add_git("doctor", "--fix")
    assert result.code == 1
    installed.sh("sh", "-c", printed_fix(result).partition(", then")[0])

    assert installed.add_git("doctor", "--fix").code == 0
    assert installed.read(f"{script}.edited") == edited


def test_an_edited_driver_command_is_kept(installed):
    command = "nice add-git merge-driver %O %A %B %L %P"
    installed.git("config", "merge.add-git.driver", command)

    installed.ok("install")
    installed.ok("uninstall")

    assert installed.git("config", "merge.add-git.driver").stdout.strip() == command


def test_lines_in_and_after_our_block_of_attributes_are_kept(repo):
    repo.write(".git/info/attributes", "*.png binary")
    repo.ok("install")
    repo.edit(".git/info/attributes", "# add-git: end\n", "*.lock -diff\n# add-git: end\n*.svg -diff\n")

    repo.ok("install")
    repo.ok("uninstall")

    assert repo.read(".git/info/attributes") == "*.png binary\n*.lock -diff\n*.svg -diff\n"


def test_a_linked_attributes_file_is_not_replaced(repo):
    shared = repo.write("../attributes", "*.png binary\n")
    link = repo.path / ".git/info/attributes"
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(shared)

    result = repo.add_git("install")
    assert link.is_symlink()
    repo.sh("sh", "-c", printed_fix(result).partition(", then")[0])

    assert repo.add_git("install").code == 0
    assert shared.read_text() == "*.png binary\n"


def test_a_linked_hook_survives_another_tool_that_overwrites_ours(repo):
    repo.script("tools/hooks/pre-commit", "true")
    (repo.path / ".git/hooks").mkdir()
    (repo.path / ".git/hooks/pre-commit").symlink_to("../../tools/hooks/pre-commit")
    repo.ok("install")
    repo.script(".git/hooks/pre-commit", "true")

    repo.ok("install")

    assert (repo.path / ".git/hooks.before-add-git/pre-commit.1").is_symlink()


def test_uninstall_leaves_the_hooks_of_another_repository(installed):
    other = installed.clone("other")
    other.git("config", "core.hooksPath", installed.path / ".git/hooks")

    other.ok("uninstall")

    assert installed.add_git("doctor").code == 0


def test_every_hook_begins_as_the_framework_needs_on_windows(installed):
    scripts = (installed.path / ".git/hooks").glob("p*")

    assert {script.read_text().splitlines()[0] for script in scripts} == {"#!/usr/bin/env sh"}
