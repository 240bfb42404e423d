"""Trials run side by side, each from the user's files, and what one of them builds never stands for another's code."""

import os
import select
import shutil
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.repo import Repo

from add_git.base.errors import Failure
from add_git.git.checkout_files import File
from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.suite.command import Command
from add_git.suite.process import MEMORY, TIME, Usage
from add_git.suite.run import Suite
from add_git.suite.scratch_copy import Trial, scratch_copies

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs sh and POSIX signals")

AMPLE = Usage(120, 2**32)
UNBROKEN = Trial({}, AMPLE)
GREEN = '<testsuite><testcase classname="a" name="b"/></testsuite>'
EXITS_WITH_STEP = [sys.executable, "-S", "-c", "import other, step; raise SystemExit(step.STEP)"]


@pytest.fixture
def plain(tmp_path, monkeypatch):
    """A repository that has never seen add-git."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    (tmp_path / "plain").mkdir()
    repo = Repo(tmp_path / "plain")
    repo.git("init", "-q")
    repo.write("step.py", "STEP = 0\n")
    repo.write("other.py", "")
    repo.write("data/rates.txt", "1\n")
    repo.commit()
    monkeypatch.chdir(repo.path)
    return repo


@pytest.fixture
def held(tmp_path):
    """The path of a pipe, and a function that waits for its next bytes. It gives none once all writers have ended."""
    os.mkfifo(tmp_path / "held")
    pipe = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)

    def read():
        assert select.select([pipe], [], [], 20)[0]
        return os.read(pipe, 100)

    yield tmp_path / "held", read
    os.close(pipe)


@contextmanager
def copies_for(words, reports=()):
    with scratch_copies(WorkingTree(Repository()), Suite(Command(words, reports)), 2) as copies:
        yield copies


def step(number):
    return Trial({"step.py": File(f"STEP = {number}\n", is_executable=False)}, AMPLE)


def script(text, limits=AMPLE):
    """A trial for the command `sh trial.sh`."""
    return Trial({"trial.sh": File(text, is_executable=False)}, limits)


def test_runs_overlap_in_copies_of_their_own(plain, tmp_path):
    (tmp_path / "met").mkdir()
    meets = f"pwd > {tmp_path}/met/$$; until [ $(cat {tmp_path}/met/* | sort -u | wc -l) = 2 ]; do sleep 0.01; done"

    with copies_for(["sh", "-c", meets]) as copies:
        runs = copies.run_in_each(Trial({}, Usage(20, 2**32)), 2)

    assert [run.exit for run in runs] == [0, 0]


def test_each_trial_gets_its_own_run_and_the_worktree_stays_as_it_was(plain):
    before = sorted(plain.path.rglob("*"))

    with copies_for(EXITS_WITH_STEP) as copies:
        exits = {number: run.exit for number, run in copies.run_all(((each, step(each)) for each in range(8)), 2)}

    assert exits == {number: number for number in range(8)}
    assert sorted(plain.path.rglob("*")) == before


def test_a_trial_is_taken_only_when_a_copy_is_free(plain):
    waiting = iter([(number, UNBROKEN) for number in range(5)])

    with copies_for(["true"]) as copies:
        next(copies.run_all(waiting, 2))

    assert len(list(waiting)) == 3


def test_a_single_run_between_two_results_ends_no_other(plain):
    trials = [("slow", script("sleep 0.5; exit 3")), ("quick", script("exit 4"))]
    exits = {}

    with copies_for(["sh", "trial.sh"]) as copies:
        for name, run in copies.run_all(trials, 2):
            exits[name] = (run.exit, copies.run(script("exit 5")).exit)

    assert exits == {"slow": (3, 5), "quick": (4, 5)}


@pytest.mark.skipif(sys.platform != "linux", reason="memory is measured only on Linux")
def test_each_run_has_its_own_limits(plain):
    eats = f"{sys.executable} -c 'import time; kept = b\"x\" * 80_000_000; time.sleep(60)'"
    trials = {
        "hangs": script("sleep 60", Usage(1, 40_000_000)),
        "eats": script(eats, Usage(50, 40_000_000)),
        "honest": script("sleep 0.3", Usage(50, 40_000_000)),
    }

    with copies_for(["sh", "trial.sh"]) as copies:
        exceeded = {name: run.exceeded for name, run in copies.run_all(trials.items(), 2)}

    assert exceeded == {"hangs": TIME, "eats": MEMORY, "honest": ""}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a process that has left its group")
def test_a_run_that_ends_leaves_no_process(plain, held):
    pipe, read = held

    with copies_for(["sh", "-c", f"exec 3> {pipe}; sleep 60 & setsid -f sleep 60"]) as copies:
        list(copies.run_all(enumerate([UNBROKEN] * 20), 2))

    assert read() == b""


def test_leaving_the_loop_ends_the_other_runs(plain, held, tmp_path):
    pipe, read = held
    hangs = script(f"exec 3> {pipe}; touch {tmp_path}/started; sleep 60")
    ends = script(f"until [ -e {tmp_path}/started ]; do sleep 0.01; done")

    with copies_for(["sh", "trial.sh"]) as copies:
        for _ in copies.run_all(enumerate([hangs, ends]), 2):
            break

        assert read() == b""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a process that has left its group")
@pytest.mark.parametrize("name", ["INT", "TERM", "KILL"])
def test_a_signal_ends_the_runs_of_all_copies(plain, held, tmp_path, name):
    pipe, read = held
    both_have_started = f"! mkdir {tmp_path}/first"
    command = f"exec 3> {pipe}; setsid sleep 60 & {both_have_started} && kill -{name} $PPID; sleep 60"
    program = f"""
import signal, sys
from add_git.suite.scratch_copy import *
sys.tracebacklimit = 0
signal.signal(signal.SIGINT, signal.default_int_handler)
with scratch_copies(WorkingTree(Repository()), Suite(Command(["sh", "-c", {command!r}], [])), 2) as copies:
    copies.run_in_each(Trial({{}}, Usage(50, 2**32)), 2)
"""

    result = plain.sh(sys.executable, "-c", program, check=False)

    assert result.code == -signal.SIGKILL or result.stderr == "KeyboardInterrupt\n"
    assert read() == b""


@pytest.mark.parametrize(
    "damage",
    [
        "echo 2 > data/rates.txt",
        "chmod +x data/rates.txt",
        "rm -r data",
        "mkdir data/new; touch data/new/file",
        "rm data/rates.txt; mkdir data/rates.txt",
        "rm -r data; ln -s {outside} data",
    ],
)
def test_what_a_run_does_to_the_files_is_undone(plain, tmp_path, damage):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/keep").write_text("mine\n")
    is_whole = '[ ! -L data ] && [ "$(ls data)" = rates.txt ] && [ ! -x data/rates.txt ] && grep -q 1 data/rates.txt'

    with copies_for(["sh", "trial.sh"]) as copies:
        assert copies.run(script(damage.format(outside=tmp_path / "outside"))).exit == 0
        assert copies.run(script(is_whole)).exit == 0

    assert os.listdir(tmp_path / "outside") == ["keep"]


def test_a_trials_file_that_the_run_changed_is_written_again(plain):
    with copies_for(["sh", "-c", "grep -q 7 step.py && echo > step.py"]) as copies:
        assert [copies.run(step(7)).exit for _ in range(2)] == [0, 0]


def test_only_the_bytecode_of_the_broken_file_is_made_again(plain):
    with copies_for(EXITS_WITH_STEP) as copies:
        copies.run(step(1))
        [bytecode] = Path(copies.root).glob("__pycache__/other.*")
        written = bytecode.stat().st_mtime_ns
        copies.run(step(2))

    assert bytecode.stat().st_mtime_ns == written
    assert list(bytecode.parent.glob("step.*")) == []


def test_bytecode_that_the_command_keeps_elsewhere_is_never_stale(plain, tmp_path):
    with copies_for(["env", f"PYTHONPYCACHEPREFIX={tmp_path}/bytecode", *EXITS_WITH_STEP]) as copies:
        exits = [copies.run(trial).exit for trial in (UNBROKEN, step(1), step(2), step(3), UNBROKEN)]

    assert exits == [0, 1, 2, 3, 0]


def test_a_package_that_a_trial_takes_away_cannot_be_imported(plain):
    plain.write("money/__init__.py", "")

    with copies_for([sys.executable, "-S", "-c", "import money"]) as copies:
        exits = [copies.run(trial).exit for trial in (UNBROKEN, Trial({"money/__init__.py": None}, AMPLE), UNBROKEN)]

    assert exits == [0, 1, 0]


def test_a_build_that_git_does_not_ignore_is_not_copied(plain):
    plain.write("data/CACHEDIR.TAG", "")
    plain.commit()
    plain.write("target/CACHEDIR.TAG", "")

    with copies_for(["sh", "-c", "[ -e data/rates.txt ] && [ ! -e target ]"]) as copies:
        assert copies.run(UNBROKEN).exit == 0


@pytest.mark.rotated
@pytest.mark.skipif(not shutil.which("cargo"), reason="Cargo is not installed")
@pytest.mark.parametrize("is_shared", [False, True])
def test_cargo_sees_each_fault_and_its_undoing_in_each_copy(plain, tmp_path, monkeypatch, is_shared):
    source = "fn main() {{ std::process::exit({}) }}\n".format
    plain.write("Cargo.toml", '[package]\nname = "step"\nversion = "0.1.0"\nedition = "2021"\n')
    plain.write("src/main.rs", source(0))
    faults = [(number, Trial({"src/main.rs": File(source(number), False)}, AMPLE)) for number in (1, 2, 3, 4)]
    if is_shared:
        monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "target"))
    cargo = ["cargo", "run", "--offline"]

    with copies_for(cargo) as copies:
        copies.run_in_each(UNBROKEN, 2)
        assert {number: run.exit for number, run in copies.run_all(faults, 2)} == {1: 1, 2: 2, 3: 3, 4: 4}
        assert copies.run(UNBROKEN).exit == 0
    with copies_for(cargo) as copies:
        assert [run.exit for run in copies.run_in_each(UNBROKEN, 2)] == [0, 0]

    assert len(list((tmp_path / "tmp").rglob("debug/step"))) == 2
    assert not (tmp_path / "target").exists()


@pytest.mark.parametrize(
    ("report", "writes", "argument"),
    [
        ("{out}/r.xml", '"$1"', "{out}/r.xml"),
        ("../out/r.xml", '"$1"', "../out/r.xml"),
        ("{out}", '"$1/r.xml"', "{out}"),
        ("{out}/*.xml", '"$1/r.xml"', "{out}"),
        ("{out}/r.xml", '"$REPORTS/r.xml"', ""),
    ],
)
def test_a_report_outside_the_worktree_is_written_in_the_copy(plain, tmp_path, monkeypatch, report, writes, argument):
    out = tmp_path / "out"
    out.mkdir()
    (out / "r.xml").write_text("the user's")
    monkeypatch.setenv("REPORTS", str(out))
    words = ["sh", "-c", f"echo '{GREEN}' > {writes}", "sh", argument.format(out=out)]

    with copies_for(words, [report.format(out=out)]) as copies:
        runs = copies.run_in_each(UNBROKEN, 2)

    assert [len(run.results.tests) for run in runs] == [1, 1]
    assert runs[0].reports != runs[1].reports
    assert (out / "r.xml").read_text() == "the user's"


def test_an_outside_report_that_the_command_does_not_name_is_refused(plain, tmp_path):
    report = tmp_path / "out/r.xml"

    with pytest.raises(Failure, match="would overwrite the report"), copies_for(["true"], [str(report)]) as copies:
        copies.run(UNBROKEN)
