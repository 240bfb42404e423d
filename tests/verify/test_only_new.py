"""`verify --new` reports what a change brings, and has the errors of the full `verify`."""

import shutil

import pytest
from support import changes
from support.changes import task_file
from support.policy import BASE
from support.repo import Repo

NEW = ("--new", *BASE)


@pytest.fixture(scope="module")
def trunk(template, tmp_path_factory):
    repo = Repo(shutil.copytree(template.path, tmp_path_factory.mktemp("trunk") / "shop"))
    changes.build_trunk(repo)
    return repo


@pytest.fixture
def team(trunk, tmp_path):
    return Repo(shutil.copytree(trunk.path, tmp_path / "shop"))


def errors(repo, *args):
    return [found for found in repo.findings(*args) if found["severity"] == "error"]


@pytest.mark.rotated
@pytest.mark.parametrize("seed", range(len(changes.EDITS)))
def test_the_errors_are_those_of_the_full_verify(team, seed):
    arguments = changes.make_change(team, seed)

    assert errors(team, "--new", *arguments) == errors(team, *arguments)


@pytest.mark.parametrize("code", ["receipt_stale", "unknown_key", "compiled_stale"])
def test_a_raised_finding_blocks_in_a_node_that_the_change_leaves_alone(team, code):
    team.write(".add-git.yaml", f"severity: {{ {code}: error }}\n")
    team.drop_lines(".add/index.md", "[The stale]")
    team.commit()
    team.git("branch", "-f", "main")
    team.write("notes.txt", "words\n")

    assert team.errors(*NEW) == [code]


@pytest.mark.parametrize("provider", ["tax", "café d'or"])
def test_a_dependent_is_found_however_it_spells_the_name(team, provider):
    team.edit(task_file(provider), "returns cents", "returns euros")

    assert team.finding("dependent_unverified", *NEW)["path"] == task_file("till")


def test_a_receipt_that_gets_another_owner_is_found_in_the_task_that_cites_it(team):
    team.task("newcomer")

    assert team.finding("receipt_mismatch", *NEW)["path"] == task_file("borrower")


def test_a_node_that_is_a_link_is_judged_when_its_target_changes(team):
    team.write(".add/text.txt", "---\ntype: Spec\n---\n")
    (team.path / ".add/linked.md").symlink_to("text.txt")
    team.land()
    team.write(".add/text.txt", "---\ntitle: no type\n---\n")

    assert team.errors(*NEW) == ["type_empty"]


def test_what_the_base_had_is_left_out_even_in_a_node_that_is_edited(team):
    for slug in ("typed", "stale", "knot-c"):
        team.edit(task_file(slug), "title: The", "title: A")
    team.ok("sync")

    assert {"done_without_gate", "dependency_cycle"} <= set(team.codes(*BASE))
    assert team.findings(*NEW) == []


def test_a_new_info_is_reported(team):
    team.edit(task_file("typed"), "colour:", "size: big\ncolour:")
    team.ok("sync")

    assert [found["message"] for found in team.findings(*NEW)] == ["a Task has no key `size`"]


def test_compiled_files_that_the_change_leaves_behind_are_named_until_synced(team):
    team.git("add", "--force", ".add/graph.json")
    team.land()
    team.edit(task_file("tip"), "title: The", "title: A")
    team.stamp("tip", "act: replan")

    stale = [found for found in team.findings(*NEW) if found["code"] == "compiled_stale"]
    team.cure(stale[0]["fix"])

    assert [found["path"] for found in stale] == [".add/graph.json", ".add/index.md", ".add/log.md"]
    assert team.lacks("compiled_stale", *NEW)


def test_a_compiled_file_that_was_stale_in_the_base_is_left_out(team):
    team.drop_lines(".add/index.md", "[The stale]")
    team.commit()
    team.git("branch", "-f", "main")
    team.write("notes.txt", "words\n")

    assert "compiled_stale" in team.codes(*BASE)
    assert team.lacks("compiled_stale", *NEW)


@pytest.mark.parametrize(("arguments", "said"), [((), "give --base REF"), (("--history",), "give one of them")])
def test_it_needs_a_base(repo, arguments, said):
    result = repo.add_git("verify", "--new", *arguments)

    assert result.code == 2
    assert said in result.stderr
