import json
import os

import pytest
from support.branches import two_branches

INDEX = ".add/index.md"
LOG = ".add/log.md"
GRAPH = ".add/graph.json"


@pytest.mark.rotated
@pytest.mark.parametrize("join", ["merge", "rebase", "rebase --apply", "cherry-pick"])
def test_the_committed_files_are_the_engines_own_compile(installed, join):
    two_branches(installed)

    result = installed.git(*join.split(), "price")

    assert "add-git" not in result.output
    installed.assert_compiled_exactly()
    log = installed.show(LOG)
    for slug in ("price", "tax"):
        assert f"(tasks/{slug}.md): `gate PASS" in log
        assert f"- note from {slug}\n" in log


def test_without_add_git_the_same_merge_conflicts(installed):
    two_branches(installed)
    installed.add_git("uninstall")
    assert installed.git("merge", "price", check=False).output.count("CONFLICT") == 3


@pytest.mark.rotated
@pytest.mark.parametrize("options", [[], ["--no-ff"], ["--autostash"]])
def test_a_merge_is_exact_when_one_branch_never_compiled(installed, options):
    two_branches(installed, second_compiles=False)
    before = installed.rev()

    installed.git("merge", *options, "-m", "Join them\n\nWith a body, é.", "price")

    installed.assert_compiled_exactly()
    assert installed.git("log", "-1", "--format=%P%n%an%n%B").stdout.split("\n")[:5] == [
        f"{before} {installed.rev('price')}",
        *("Ann", "Join them", "", "With a body, é."),
    ]
    assert installed.rev("ORIG_HEAD") == before


def test_a_signed_merge_stays_signed(installed, tmp_path):
    if installed.sh("sh", "-c", f"ssh-keygen -q -t ed25519 -N '' -f '{tmp_path}/key'", check=False).code:
        pytest.skip("ssh-keygen is not installed")
    installed.git("config", "gpg.format", "ssh")
    installed.git("config", "user.signingkey", f"{tmp_path}/key")
    two_branches(installed, second_compiles=False)

    installed.git("merge", "-S", "price")

    installed.assert_compiled_exactly()
    assert "gpgsig" in installed.git("cat-file", "commit", "HEAD").stdout


def test_a_signed_merge_of_a_signed_tag_keeps_the_tag(installed, tmp_path):
    if installed.sh("sh", "-c", f"ssh-keygen -q -t ed25519 -N '' -f '{tmp_path}/key'", check=False).code:
        pytest.skip("ssh-keygen is not installed")
    installed.git("config", "gpg.format", "ssh")
    installed.git("config", "user.signingkey", f"{tmp_path}/key")
    installed.git("config", "commit.gpgSign", "true")
    two_branches(installed, second_compiles=False)
    installed.git("tag", "--sign", "-m", "Release", "v1", "price")

    installed.cure(installed.git("merge", "v1").stderr.partition("fix: ")[2].splitlines()[0])

    installed.assert_compiled_exactly()
    assert "\nmergetag " in installed.git("cat-file", "commit", "HEAD").stdout


def test_a_fast_forward_never_rewrites_someone_elses_merge(installed):
    two_branches(installed, second_compiles=False)
    before = installed.rev()
    installed.git("merge", "price", env={**os.environ, "ADD_GIT": "0"})
    theirs = installed.rev()
    installed.switch("mine", before)

    installed.git("merge", "tax")

    assert installed.rev() == theirs
    assert installed.dirty == ""


def test_an_ignored_graph_is_refreshed_after_a_merge(installed):
    installed.git("rm", "-q", "--cached", GRAPH)
    installed.write(".add/.gitignore", "graph.json\n")
    installed.commit()
    two_branches(installed)

    installed.git("merge", "price")

    assert {"/tasks/price.md", "/tasks/tax.md"} <= json.loads(installed.read(GRAPH))["nodes"].keys()


def test_fields_of_one_row_and_authored_parts_merge_apart(installed):
    installed.engine("new", "Milestone", "wave")
    installed.task("price", kind="fix", depth="deep")
    installed.commit()
    installed.switch("ours", "main")
    installed.edit(".add/tasks/price.md", "status: direction", "status: todo")
    installed.edit(INDEX, "sensitive_paths: []", "sensitive_paths: [ src/auth ]")
    installed.edit(INDEX, "(PROJECT.md)", "(PROJECT.md) — the shop")
    installed.commit()
    installed.switch("theirs", "main")
    installed.edit(".add/tasks/price.md", "depth: deep", "depth: standard")
    installed.edit(INDEX, "sensitive_paths: []", "sensitive_paths: [ src/pay ]\nteam: tills  # ours")
    installed.edit(INDEX, "wave.md) — `direction`", "wave.md) — `direction` — due in May")
    installed.commit()

    installed.git("cherry-pick", "ours")

    installed.assert_compiled_exactly()
    for kept in ("[ src/pay, src/auth ]", "team: tills  # ours", "— the shop", "— due in May", "`todo` · `standard`"):
        assert kept in installed.read(INDEX)


def break_frontmatter(repo):
    repo.edit(INDEX, "sensitive_paths: []", "sensitive_paths: [ oops")
    repo.commit(hooks=False)


def lose_the_executable(repo):
    repo.git("config", "add-git.executable", "/gone/venv/bin/add-git")
    return {**os.environ, "PATH": os.defpath}


def crash(repo):
    repo.script(".git/crash", "exit 1")
    repo.git("config", "add-git.executable", str(repo.path / ".git/crash"))


def lose_the_launcher(repo):
    repo.remove(".git/add-git-setup")


@pytest.mark.rotated
@pytest.mark.parametrize("mishap", [break_frontmatter, lose_the_executable, crash, lose_the_launcher])
def test_when_the_driver_cannot_work_both_sides_survive_between_one_set_of_markers(installed, mishap):
    two_branches(installed)

    result = installed.git("merge", "price", check=False, env=mishap(installed))

    index = installed.read(INDEX)
    assert result.code == 1
    assert "tasks/price.md" in index
    assert "tasks/tax.md" in index
    assert index.count("<<<<<<< ") == index.count(">>>>>>> ") == 2


def test_rival_edits_of_one_note_conflict_once(installed):
    installed.append(LOG, "- ship on Monday\n")
    installed.commit()
    for day in ("Tuesday", "Friday"):
        installed.switch(day, "main")
        installed.edit(LOG, "Monday", day)
        installed.commit()

    assert installed.git("merge", "Tuesday", check=False).code == 1
    assert installed.read(LOG).count("=======") == 1
    assert "- ship on Friday\n=======\n- ship on Tuesday\n" in installed.read(LOG)
