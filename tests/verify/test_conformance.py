import pytest
from support.samples import ERRORS

TASK = ".add/tasks/price.md"
# For each info: a fault, and the edit that its fix describes.
INFOS = {
    "unknown_type": ("type: Task", "type: Tsak"),
    "unknown_key": ("scope:", "scpoe:"),
    "missing_key": ("title: The price\n", "kind: fix\n"),
    "edge_unresolved": ("verified:", "needs: [ /specs/domain.md#nowhere ]\nverified:"),
    "covers_referent": ("covers: M1", "covers: G1"),
    "broken_md_link": ("contract: one function", "see [the plan](plan.md)"),
    "unknown_value": ("status: direction", "status: directoin"),
    "card_too_long": ("## CARD\n", "## CARD\n" + "more\n" * 9),
}


def check(repo, *args):
    return [(found["code"], found["severity"], found["path"]) for found in repo.findings(*args, command="check")]


def test_what_the_engine_writes_has_no_finding_at_all(repo):
    repo.engine("new", "Milestone", "wave")
    repo.engine("new", "Task", "scaffold", "--milestone", "wave")
    repo.done_task("price", milestone="wave", needs="[ /specs/domain.md#now ]")
    repo.engine("learn", "ddd", "prices are cents", "--evidence", "/tasks/price.md")

    assert check(repo) == []


@pytest.mark.parametrize("code", ERRORS)
def test_each_error_fires_and_mending_the_node_clears_it(repo, code):
    repo.write(TASK, ERRORS[code])
    assert (code, "error", TASK) in check(repo)
    assert repo.add_git("check").code == 1

    repo.task("price")
    assert check(repo) == []


@pytest.mark.parametrize("code", INFOS)
def test_each_info_fires_without_failing_and_mending_clears_it(repo, code):
    good, bad = INFOS[code]
    repo.task("price")
    repo.edit(TASK, good, bad)
    assert check(repo) == [(code, "info", TASK)]
    assert "1 info" in repo.add_git("check").stdout
    assert code in repo.add_git("check", "-v").stdout

    repo.edit(TASK, bad, good)
    assert check(repo) == []


def test_compiled_undeclared_is_cured_by_install(repo):
    repo.remove(".add/.gitattributes")
    repo.cure(repo.finding("compiled_undeclared", command="check")["fix"])
    assert check(repo) == []


@pytest.mark.parametrize(
    "entry", ["depends_on: ../../x.md", "relations: [ D1 refines /../x.md#D2 ]", "task: /out/x.md"]
)
def test_every_way_out_of_the_bundle_is_an_error(repo, entry):
    (repo.path / ".add/out").symlink_to("../src")
    repo.write(TASK, f"---\ntype: Task\n{entry}\n---\n")
    assert repo.finding("edge_out_of_bundle", command="check")["line"] == 3


def test_no_change_to_a_body_changes_the_verdict(repo):
    repo.task("price")
    repo.write(TASK, repo.read(TASK).encode() + b"<<<<<<< HEAD\n\xff\xfe\0 needs: ../../x.md\n---\n")
    assert repo.add_git("check").code == 0


def test_an_unreadable_node_has_its_line_and_hides_no_other(repo):
    repo.write(TASK, "---\ntype: Task\nscope: [a, b\n---\n")
    repo.write(".add/tasks/tax.md", ERRORS["type_empty"])

    result = repo.add_git("verify")

    assert f"{TASK}:3: error[missing_frontmatter]" in result.stdout
    assert ".add/tasks/tax.md:1: error[type_empty]" in result.stdout


def test_the_three_snapshots_are_read_apart(repo):
    repo.write(TASK, ERRORS["type_empty"])
    repo.git("add", TASK)
    repo.task("price")
    index = (repo.path / ".git/index").read_bytes()

    codes = [repo.add_git("check", *where, cwd=".add/tasks").code for where in ([], ["--staged"], ["--rev", "HEAD"])]

    assert codes == [0, 1, 0]
    assert (repo.path / ".git/index").read_bytes() == index


@pytest.mark.parametrize("command", [["check"], ["verify"], ["sync"], ["hash", "a"], ["fresh"], ["stale"]])
def test_what_cannot_be_checked_exits_2_with_the_cause(empty, command):
    assert (result := empty.add_git(*command)).code == 2
    assert "no bundle" in result.stderr

    empty.write(".add/state.json", "{}")
    assert (result := empty.add_git(*command)).code == 2
    assert "2.x" in result.stderr

    empty.remove(".git")
    assert (result := empty.add_git(*command)).code == 2
    assert "not a git repository" in result.stderr


def test_an_unknown_revision_exits_2(repo):
    result = repo.add_git("check", "--rev=--all")
    assert result.code == 2
    assert "unknown revision `--all`" in result.stderr


def test_text_from_a_file_cannot_steer_the_terminal(repo):
    repo.write(".add/tasks/a\n::error::b.md", '---\ntype: Task\nneeds: "../../\\e[2J\\n::x.md"\n---\n')
    lines = repo.add_git("check").stdout.splitlines()
    assert len(lines) == 3
    assert "\x1b" not in lines[0]


@pytest.mark.parametrize("command", ["check", "verify"])
def test_a_bundle_of_which_only_ignored_files_are_left_is_no_pass(repo, command):
    repo.remove(".add")
    repo.write(".add/old.log", "")
    assert repo.add_git(command).code == 2
