import os

import pytest
from support.samples import ERRORS

TASK = ".add/tasks/price.md"
INDEX = ".add/index.md"


@pytest.mark.parametrize("code", ERRORS)
def test_each_conformance_error_stops_a_commit_and_a_push(installed, code):
    installed.with_origin()
    installed.write(TASK, ERRORS[code])
    stopped = installed.commit(check=False)
    assert stopped.code == 1
    assert f"error[{code}]" in stopped.stderr

    installed.commit(hooks=False)
    for target in ("main", "main:refs/heads/new"):
        stopped = installed.git("push", "origin", target, check=False)
        assert stopped.code == 1
        assert f"error[{code}]" in stopped.stderr


def test_an_honest_commit_and_push_print_nothing(installed):
    installed.with_origin()
    installed.done_task("price")

    assert installed.commit().output == ""
    assert installed.git("push", "-q").output == ""
    installed.assert_compiled_exactly()


def test_an_old_fault_stops_no_new_commit(installed):
    installed.write(".add/README.md", "No frontmatter.\n")
    installed.commit(hooks=False)
    installed.append(".add/README.md", "More.\n")
    installed.task("price")

    assert installed.commit().output == ""
    assert "tasks/price.md" in installed.show(INDEX)


def test_a_bad_automatic_merge_is_not_committed(installed):
    installed.switch("bad", "main")
    installed.write(TASK, ERRORS["type_empty"])
    installed.commit(hooks=False)
    installed.switch("main")
    before = installed.rev()

    result = installed.git("merge", "--no-ff", "bad", check=False)

    assert "error[type_empty]" in result.stderr
    assert installed.rev() == before


def test_a_half_staged_file_is_judged_as_staged_and_keeps_its_other_half(installed):
    installed.task("price")
    installed.git("add", "--all")
    installed.edit(TASK, "type: Task\ntitle: The price", "title: Unstaged")
    installed.edit(INDEX, "name: shop", "name: unstaged")
    working = installed.read(TASK), installed.read(INDEX)

    installed.git("commit", "-qm", "half")

    assert "[The price]" in installed.show(INDEX)
    assert "unstaged" not in installed.show(INDEX)
    assert (installed.read(TASK), installed.read(INDEX)) == working


def test_a_good_working_copy_does_not_excuse_a_bad_staged_one(installed):
    installed.write(TASK, ERRORS["type_empty"])
    installed.git("add", TASK)
    installed.task("price")
    assert installed.git("commit", "-qm", "half", check=False).code == 1


@pytest.mark.parametrize("how", [["-a"], [TASK], ["--include", TASK], ["-a", "--amend"]])
def test_every_form_of_commit_carries_the_recompile(installed, how):
    installed.task("price")
    installed.commit()
    installed.edit(TASK, "The price", "The cost")

    installed.git("commit", "-qm", "rename", *how)

    installed.assert_compiled_exactly()


def test_hooks_work_in_an_autocrlf_clone(installed):
    clone = installed.clone("windows", "-c", "core.autocrlf=true")
    clone.add_git("install")
    clone.task("price")
    clone.edit(TASK, "\n", "\r\n")

    clone.commit()

    assert "tasks/price.md) — `direction`\r\n" in clone.read(INDEX)
    assert "i/lf" in clone.git("ls-files", "--eol", INDEX).stdout
    assert clone.dirty == ""


def test_add_git_0_stands_the_hooks_down(installed):
    installed.write(TASK, ERRORS["type_empty"])
    installed.git("add", "--all")
    assert installed.git("commit", "-qm", "x", env={**os.environ, "ADD_GIT": "0"}).output == ""


def test_hooks_do_nothing_where_there_is_no_bundle(empty):
    empty.add_git("install")
    empty.write("a.md", "text\n")
    assert empty.commit().output == ""
    empty.with_origin()
    empty.commit()
    assert empty.git("push", "-q").output == ""


@pytest.mark.parametrize(
    "command", [["hook", "pre-commit"], ["merge-driver", ".add/log.md", ".add/log.md", ".add/log.md", "7", "log.md"]]
)
def test_what_git_calls_imports_nothing_heavy(installed, command):
    installed.write("src/a.py", "x\n")
    installed.git("add", "--all")

    imports = installed.sh("add-git", *command, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr

    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "add_git.cli.main" in names
    assert not names & {"typer", "rich", "pygit2", "yaml", "dataclasses"}
