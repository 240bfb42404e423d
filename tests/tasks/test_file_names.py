"""Any file name works in every verb, and the commands that we print for it can be pasted into a shell."""

import os

import pytest

NAMES = ["a b", "it's", "b'\"\\x", "-x", "a*[b]?", "$(touch PWNED)", "l\nb", "\udcff", "é", "a#b", "##[x]", "!a"]

each_name = pytest.mark.parametrize("name", NAMES, ids=ascii)


def paste(repo, command, **options):
    return repo.sh("bash", "-c", command.replace("<name>", "ann").replace("<test command>", "true"), **options)


def next_step(result):
    return result.stdout.partition("next: ")[2]


@pytest.mark.rotated
@each_name
def test_a_task_of_any_name_goes_through_its_life_by_the_printed_commands(repo, name):
    repo.land()
    repo.ok("new", "task", "price", "--depth", "quick", "--goal", "it works", "--scope", "src")
    repo.drop_lines(".add/tasks/price.md", "<test_name>")
    task = f".add/tasks/{name}.md"
    os.rename(repo.path / ".add/tasks/price.md", repo.path / task)
    repo.write("src/code.py", "")

    ran = paste(repo, next_step(repo.ok("freeze", task)))
    paste(repo, next_step(ran))
    repo.ok("sync")
    repo.commit()

    assert "status: done" in repo.read(task)
    assert repo.codes("--base", "main") == []
    assert not (repo.path / "PWNED").exists()
    repo.ok("reopen", task, "--to", "build", "--reason", "a bug")
    repo.ok("drop", task, "--reason", "later")


@pytest.mark.rotated
@each_name
def test_a_file_of_any_name_can_be_a_scope(repo, name):
    repo.write(name, "1\n")
    repo.ok("new", "task", "price", "--depth", "quick", "--goal", "it works", f"--scope={name}")
    repo.drop_lines(".add/tasks/price.md", "<test_name>")
    repo.freeze_run_gate("price")

    repo.write(name, "2\n")

    assert repo.add_git("fresh", "price").code == 1


def test_a_freeze_pins_a_scope_that_is_not_utf_8(repo):
    repo.land()
    repo.task("price")
    text = repo.read(".add/tasks/price.md").encode()
    repo.write(".add/tasks/price.md", text.replace(b"[ src/price ]", b"[ src/price, caf\xe9 ]"))

    repo.ok("freeze", "price")

    assert repo.codes("--base", "main") == ["compiled_stale"]


@pytest.mark.parametrize("name", ["a b", "a*[b]?", "l\nb", "\udcff", "!a", ":a"], ids=ascii)
def test_the_cure_that_restores_a_file_keeps_its_uncommitted_text(repo, name):
    repo.write(name, "as landed\n")
    repo.task("price")
    repo.ok("freeze", "price")
    repo.land()
    repo.write(name, "an afternoon's work\n")
    repo.write("src/price/code.py", "OTHER_WORK = 1\n")
    fix = repo.finding("out_of_scope", "--base", "main", "--task", "price")["fix"]

    paste(repo, fix.partition("; or ")[2], cwd="src")

    assert repo.read(name) == "as landed\n"
    assert repo.read("src/price/code.py") == "OTHER_WORK = 1\n"
    assert "an afternoon's work" in repo.git("stash", "show", "-p").stdout


def test_the_cure_stashes_nothing_if_all_is_committed(frozen):
    frozen.record_run("price")
    frozen.land()
    frozen.append(".add/tasks/price.d/runs/1.md", "edited\n")
    frozen.commit()

    assert frozen.finding("receipt_edited", "--base", "main")["fix"].startswith("git restore")
