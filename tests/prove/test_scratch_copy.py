"""Broken code runs only in a scratch copy. Whatever it does, and whatever ends `prove`, the user's files are safe."""

import os
import select
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from support.proved import (
    NO_FAULTS,
    PRICE,
    PRICE_TESTS,
    REPORT,
    SMALL_RUNNER,
    build_price,
    codes,
    land,
    noticed,
    prove,
    replan_price,
)

from add_git.suite.process import Usage

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")

EMPTYING = ["emptying price in price.py"] * 2
IN_A_SABOTAGE = "test -e price.py && ! grep -q max price.py"


def runner_that(action, when=IN_A_SABOTAGE):
    return ["sh", "-c", f'if {when}; then {action}; fi; exec "$@"', "sh", *SMALL_RUNNER]


def kill_prove(repo, action):
    return repo.sh("add-git", "prove", "--base", "main", "--", *runner_that(action), REPORT, check=False)


def copies_of(name):
    return list(Path(tempfile.gettempdir()).glob(f"add-git-*/*/*/*/{name}"))


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)


@pytest.fixture
def held_pipe(tmp_path):
    """Its path, and a function that says whether every process that wrote to it has ended."""
    path = tmp_path / "held"
    os.mkfifo(path)
    pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    yield shlex.quote(str(path)), lambda: bool(select.select([pipe], [], [], 10)[0])
    os.close(pipe)


def test_broken_code_deletes_and_builds_only_in_the_copy(project):
    project.append(".gitignore", "notes/\ndist/\n")
    project.write("notes/keep.txt", "mine\n")
    build_price(project)
    in_full = shlex.quote(str(project.path / "notes/keep.txt"))

    result = prove(project, runner=runner_that(f"rm {in_full} tax.py; mkdir dist; cp price.py dist"))

    assert noticed(result) == EMPTYING
    assert project.read("notes/keep.txt") == "mine\n"
    assert not (project.path / "dist").exists()
    assert project.dirty == ""


def test_what_one_sabotage_deletes_is_back_for_the_next(project):
    tests = PRICE_TESTS.replace("price(1.9) == 1", "open('tax.py')").replace("price(-1) == 0", "open('tax.py')")
    build_price(project, code=f"{PRICE}\n\ndef other():\n    return 1\n", tests=tests)
    deletes_afterwards = ["sh", "-c", f'"$@"; if {IN_A_SABOTAGE}; then rm tax.py; fi', "sh", *SMALL_RUNNER]

    assert codes(prove(project, runner=deletes_afterwards)) == ["checks_hollow"]


def test_git_in_the_copy_knows_the_history_and_cannot_harm_it(project):
    build_price(project)
    project.git("tag", "v1")
    needs_git = ["sh", "-c", 'git describe --tags && exec "$@"', "sh", *runner_that("git tag -d v1")]

    assert noticed(prove(project, *NO_FAULTS, runner=needs_git)) == EMPTYING
    assert project.git("tag").stdout == "v1\n"


def test_the_user_may_go_on_working(project):
    build_price(project)
    project.path.with_name("edit").write_text(f"echo 'STEP = 2' >> {project.path}/price.py")

    result = prove(project, *NO_FAULTS, runner=runner_that(f"sh {project.path.with_name('edit')}"))

    assert noticed(result) == EMPTYING
    assert project.read("price.py") == f"{PRICE}STEP = 2\n"


def test_a_report_outside_the_worktree_is_left_as_the_first_run_wrote_it(project):
    build_price(project)
    report = project.path.with_name("outside.xml")
    moving = ["sh", "-c", f'"$@"; cp report.xml {report}', "sh", *SMALL_RUNNER]

    assert noticed(prove(project, "--junit", str(report), runner=moving)) == EMPTYING
    assert "failure" not in report.read_text()


def test_the_copy_has_the_ignored_files_only_while_it_is_used(project):
    project.append(".gitignore", ".env\n")
    project.write(".env", "KEY=1\n")
    build_price(project, tests=f"{PRICE_TESTS}    assert open('.env').read()\n")

    assert noticed(prove(project)) == EMPTYING
    assert copies_of("tax.py") != []
    assert copies_of(".env") == []


def test_a_file_that_the_user_deleted_leaves_the_copy(project):
    project.write("notes.py", "")
    build_price(project)
    prove(project)
    project.remove("notes.py")

    prove(project)

    assert copies_of("notes.py") == []


def test_uninstall_removes_the_copy(project):
    build_price(project)
    prove(project)

    assert "scratch copy" in project.ok("uninstall").stdout
    assert copies_of("tax.py") == []


def test_a_copy_in_which_the_checks_fail_is_not_trusted_and_the_cure_works(project):
    beside = project.write("../rates/euro.txt", "1\n").parent.resolve()
    build_price(project, tests=f"{PRICE_TESTS}    assert open('../rates/euro.txt').read()\n")

    refused = prove(project)
    project.sh("sh", "-c", refused.json["fix"].partition("link it: ")[2].replace("<folder>", str(beside)))

    assert refused.code == 2
    assert "not in the scratch copy" in refused.stderr
    assert noticed(prove(project)) == EMPTYING


def test_a_large_ignored_file_comes_along_once_it_is_named(project, monkeypatch):
    monkeypatch.setattr("add_git.suite.copied_files.MAX_IGNORED_BYTES", 5_000)
    project.append(".gitignore", "rates.db\n")
    project.write("rates.db", "1" * 6_000)
    build_price(project, tests=f"{PRICE_TESTS}    assert open('rates.db').read()\n")

    refused = prove(project)
    project.write(".worktreeinclude", "rates.db\n")

    assert "rates.db, which is too large to copy unasked, name it in .worktreeinclude" in refused.stderr
    assert noticed(prove(project)) == EMPTYING
    assert copies_of("rates.db") == []


def test_a_broken_copy_does_not_excuse_a_deleted_check(project):
    project.write("../rates.txt", "1\n")
    project.append("tests/test_tax.py", "    assert open('../rates.txt').read()\n")
    project.write("tests/test_rates.py", "def test_rates():\n    assert open('../rates.txt').read()\n")
    land(project)
    project.write("tests/test_tax.py", project.read("tests/test_tax.py").partition("def test_tax_negative")[0])

    assert codes(prove(project)) == ["done_broken"]


@pytest.mark.parametrize(("name", "code"), [("TERM", 130), ("KILL", -signal.SIGKILL)])
def test_no_test_outlives_prove(project, held_pipe, name, code):
    pipe, have_all_ended = held_pipe
    build_price(project)

    result = kill_prove(project, f"exec 3> {pipe}; setsid sleep 60 & kill -{name} $PPID; sleep 60")

    assert result.code == code
    assert have_all_ended()
    assert project.dirty == ""


def test_the_sabotage_of_a_killed_prove_is_not_in_the_next_ones_copy(project):
    build_price(project)
    kill_prove(project, "kill -KILL $PPID")

    assert noticed(prove(project)) == EMPTYING


def test_a_hang_is_ended_with_its_children(project, held_pipe, monkeypatch):
    pipe, have_all_ended = held_pipe
    monkeypatch.setattr("add_git.suite.process._SPARE", Usage(1, 500_000_000))
    build_price(project)

    result = prove(project, runner=runner_that(f"sleep 60 > {pipe} & wait"))

    assert "the run hung" in result.stdout
    assert have_all_ended()


@pytest.mark.skipif(sys.platform != "linux", reason="memory is measured only on Linux")
def test_a_sabotage_that_eats_memory_is_ended(project, monkeypatch):
    monkeypatch.setattr("add_git.suite.process._SPARE", Usage(30, 20_000_000))
    mark = project.path.with_name("mark")
    eats = f"""
    kept = []
    while price(1) is None and len(kept) < 100:
        kept.append(b"x" * 5_000_000)
        __import__("time").sleep(0.01)
    if kept:
        open({str(mark)!r}, "w")
    assert price(1.9) == 1"""
    build_price(project, tests=PRICE_TESTS.replace("\n    assert price(1.9) == 1", eats))

    assert codes(prove(project)) == []
    assert not mark.exists()


def test_bytecode_of_a_file_of_equal_length_is_never_run(project):
    tests = "import price\n\n\ndef test_price_rounds():\n    assert price.STEP == 2\n\n\n"
    tests += "def test_price_negative():\n    assert price.STEP > 1\n"
    project.write("price.py", "STEP = 1\n")
    project.commit()
    replan_price(project, "rounds down", "has a step")
    build_price(project, code="STEP = 2\n", tests=tests)

    result = prove(project)

    assert noticed(result) == ["putting back price.py"] * 2
    assert codes(prove(project)) == []
