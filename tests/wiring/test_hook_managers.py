"""Pushes and commits under lefthook, husky, pre-commit and prek."""

import re
import shutil
import subprocess

import pytest
import yaml
from support.paths import PROJECT


def false_done(repo, branch):
    repo.switch(branch, "main")
    repo.task("price")
    repo.type_done("price")
    repo.commit(hooks=False)
    repo.switch("main")


def honest_branch(repo, branch):
    repo.switch(branch, "main")
    repo.write("notes.txt", "honest\n")
    repo.commit(hooks=False)


def push(repo, *refs):
    return repo.git("push", "origin", *refs, check=False)


def use_lefthook(repo, configuration):
    if not shutil.which("lefthook"):
        pytest.skip("lefthook is not on PATH; .ci/run installs it")
    repo.write("lefthook.yml", configuration)
    repo.sh("lefthook", "install")
    repo.commit(hooks=False)


@pytest.fixture
def advised_lefthook(repo):
    """lefthook, with the commands that install prints."""
    use_lefthook(repo, "pre-commit: { commands: { other: { run: 'true' } } }\n")
    advice = re.findall(r"commands of (\S+) in lefthook.yml: (.*)", repo.add_git("install").stderr)
    use_lefthook(repo, "".join(f"{hook}:\n  commands:\n    {command}\n" for hook, command in advice))
    repo.with_origin()
    return repo


@pytest.fixture
def lefthook_without_input(repo):
    use_lefthook(repo, "pre-push: { commands: { add-git: { run: add-git hook pre-push } } }\n")
    repo.with_origin()
    return repo


@pytest.fixture(params=["pre-commit", "prek"])
def framework(request, repo):
    """The README's hooks for tasks, with the add-git under test in place of one that the framework would install."""
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not on PATH")
    readme = re.search(r"# .pre-commit-config.yaml\n(.*?)```", (PROJECT / "README.md").read_text(), re.S)
    configuration = yaml.safe_load(readme[1])
    ids = [hook["id"] for hook in configuration["repos"][0]["hooks"] if hook["id"] != "add-git-prove"]
    offered = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    hooks = [hook | {"language": "system"} for hook in offered if hook["id"] in ids]
    for hook in hooks:
        # prek warns of this key in a local hook.
        del hook["minimum_pre_commit_version"]
    configuration["repos"] = [{"repo": "local", "hooks": hooks}]
    repo.write(".pre-commit-config.yaml", yaml.safe_dump(configuration))
    repo.sh(request.param, "install")
    repo.commit()
    repo.with_origin()
    repo.framework = request.param
    return repo


@pytest.fixture(autouse=True)
def prek_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))


def test_the_advice_for_lefthook_leaves_doctor_content(advised_lefthook):
    assert advised_lefthook.add_git("doctor").code == 0


def test_lefthook_judges_a_branch_that_is_not_checked_out(advised_lefthook):
    false_done(advised_lefthook, "bad")

    assert "error[done_without_gate]" in push(advised_lefthook, "bad").output


def test_lefthook_passes_a_push_that_changes_nothing(advised_lefthook):
    false_done(advised_lefthook, "bad")

    assert push(advised_lefthook, "main").code == 0


def test_doctor_sees_that_lefthook_gives_no_input(lefthook_without_input):
    assert "FAULT  pre-push hook" in lefthook_without_input.add_git("doctor").stdout


def test_without_its_input_pre_push_judges_what_is_not_pushed(lefthook_without_input):
    repo = lefthook_without_input
    honest_branch(repo, "good")
    assert push(repo, "good").code == 0

    repo.task("price")
    repo.type_done("price")
    repo.commit(hooks=False)
    result = push(repo, "good")

    assert result.code == 1
    assert "use_stdin" in result.output


def test_pre_push_that_reads_the_null_device_does_not_pass_a_false_claim(installed):
    installed.with_origin()
    false_done(installed, "bad")

    assert installed.sh("add-git", "hook", "pre-push", stdin=subprocess.DEVNULL, check=False).code == 1


def test_a_native_hook_is_silent_on_a_push_that_changes_nothing(installed):
    installed.with_origin()
    false_done(installed, "bad")
    installed.switch("bad")

    assert push(installed, "main").output == "Everything up-to-date\n"


@pytest.mark.parametrize(("checked_out", "exit_code"), [("bad", 1), ("main", 0)])
def test_after_a_command_that_reads_the_refs_the_checked_out_branch_is_judged(repo, checked_out, exit_code):
    repo.with_origin()
    false_done(repo, "bad")
    repo.script("../shared-hooks/pre-push", 'cat > /dev/null\nadd-git hook pre-push "$@"')
    repo.git("config", "core.hooksPath", "../shared-hooks")
    repo.switch(checked_out)

    result = push(repo, checked_out)

    assert result.code == exit_code
    assert "given no refs" in result.stderr


def test_the_readmes_set_up_leaves_doctor_content_and_a_clean_commit_short(framework):
    framework.write("notes.txt", "honest\n")

    assert len(framework.commit().output.splitlines()) <= 3
    assert framework.add_git("doctor").code == 0


def test_the_framework_judges_every_pushed_ref_and_no_other(framework):
    false_done(framework, "b-bad")
    honest_branch(framework, "a-good")

    both = push(framework, "a-good", "b-bad")
    one = push(framework, "a-good")

    assert both.code == 1
    assert "pushing b-bad" in both.output
    assert one.code == 0
    assert "b-bad" not in one.output


@pytest.mark.rotated
def test_beside_a_hook_of_the_users_the_framework_names_what_it_did_not_judge(framework):
    framework.script(".git/hooks/pre-push.legacy", "cat > /dev/null")
    false_done(framework, "b-bad")
    honest_branch(framework, "a-good")

    assert "b-bad" in push(framework, "--dry-run", "a-good").output
    framework.ok("install")
    assert push(framework, "a-good", "b-bad").code == 1


@pytest.mark.rotated
def test_the_range_that_the_framework_names_is_judged(framework):
    framework.done_task("price")
    framework.ok("sync")
    framework.commit(hooks=False)
    framework.git("revert", "--no-edit", "HEAD")
    run = (framework.framework, "run", "--to-ref", "HEAD", "--from-ref")

    assert "error[stamp_removed]" in framework.sh(*run, "HEAD~", check=False).stdout
    assert framework.sh(*run, "HEAD~2", check=False).code == 0
