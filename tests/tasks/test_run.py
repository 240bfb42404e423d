"""`run`, with real test runners and real signals."""

import shutil
import signal
import subprocess
import sys

import pytest

from add_git.bundle.node import Node
from add_git.bundle.receipts import Receipt

TASK = ".add/tasks/price.md"
RECEIPT = ".add/tasks/price.d/runs/1.md"
PYTEST = """\
import pytest

class TestPrice:
    def test_rounds(self): pass

@pytest.mark.parametrize("x", [-1, "a b"])
def test_negative(x): pass

@pytest.mark.skip
def test_skipped(): pass

@pytest.fixture
def broken(): raise OSError

def test_error(broken): pass
"""
NODE = """\
const { describe, it, test } = require("node:test");
describe("price", () => { it("test rounds", () => {}); it.skip("later", () => {}); });
test("test_negative", () => {});
"""


@pytest.fixture
def frozen(repo):
    repo.task("price")
    repo.ok("freeze", "price")
    return repo


def outcomes(repo):
    return Receipt(Node("", repo.read(RECEIPT))).outcomes


def test_pytest(frozen):
    frozen.write("tests/test_price.py", PYTEST)
    command = [sys.executable, "-m", "pytest", "-q", "--junitxml", "out/report.xml"]

    red = frozen.sh("add-git", "run", "price", "--", *command, check=False)

    assert red.code == 1
    assert "3 passed" in red.stdout
    assert outcomes(frozen) == {
        "tests.test_price.TestPrice::test_rounds": True,
        "tests.test_price::test_negative[-1]": True,
        "tests.test_price::test_negative[a b]": True,
        "tests.test_price::test_error": False,
    }
    frozen.sh("add-git", "run", "price", "--", *command, "-k", "not error")
    frozen.ok("gate", "price", "PASS")

    ids = frozen.ok("affected", "src/price", "--format", "ids").stdout.splitlines()
    assert ids == ["tests/test_price.py::TestPrice::test_rounds", "tests/test_price.py::test_negative"]
    assert "3 passed" in frozen.sh(sys.executable, "-m", "pytest", "-q", *ids).stdout


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_nodes_test_runner(frozen):
    frozen.write("price.test.js", NODE)
    frozen.ok("run", "price", "--", "node", "--test", "--test-reporter=junit", "--test-reporter-destination=r.xml")
    assert outcomes(frozen) == {"test::test rounds": True, "test::test_negative": True}
    frozen.ok("gate", "price", "PASS")


def test_a_report_that_an_earlier_run_left_is_never_credited(frozen):
    command = frozen.test_command()
    frozen.sh(*command)
    said = frozen.ok("run", "price", "--", "true", command[-1]).stdout
    assert "did not write" in said
    assert outcomes(frozen) == {}


GOOD = '<testsuite><testcase classname="t" name="test_rounds"/></testsuite>'


@pytest.mark.parametrize(
    ("data", "credited"),
    [
        (f'<?xml version="1.0" encoding="utf-16"?>{GOOD}'.encode("utf-16"), True),
        (f"\ufeff{GOOD}\r\n".encode(), True),
        (GOOD.encode()[:-5], False),
        (f'<!DOCTYPE a [<!ENTITY b SYSTEM "secret.txt">]>{GOOD}'.encode(), False),
    ],
)
def test_a_report_that_cannot_be_read_is_named_and_the_run_is_still_recorded(frozen, data, credited):
    frozen.write("source.xml", data)
    said = frozen.ok("run", "price", "--junit", "r.xml", "--", "cp", "source.xml", "r.xml").stdout
    assert bool(outcomes(frozen)) == credited
    assert ("r.xml:1: " not in said) == credited


def test_a_run_that_changes_its_scope_earns_no_fresh_receipt(frozen):
    before = frozen.read("src/price/code.py")
    said = frozen.add_git("run", "price", "--", "sh", "-c", "echo more >> src/price/code.py").stdout
    frozen.write("src/price/code.py", before)
    assert "changed its own scope" in said
    assert frozen.add_git("fresh").code == 1


def test_the_exit_code_is_the_commands_and_no_shell_is_involved(frozen):
    assert frozen.add_git("run", "price", "--", "sh", "-c", "exit 7").code == 7
    assert frozen.sh("add-git", "run", "price", "--", "echo", "$HOME; --help", cwd="src").stdout.startswith(
        "$HOME; --help\n"
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_output_streams_and_an_interrupt_is_passed_on_and_recorded(frozen, number):
    child = "import signal, sys, time\nfor n in (2, 15): signal.signal(n, lambda *_: sys.exit(0))\n"
    child += "print('up', flush=True); time.sleep(60)"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        ["add-git", "run", "price", "--", sys.executable, "-c", child], cwd=frozen.path, **pipes
    ) as process:
        assert process.stdout.readline() == b"up\n"
        process.send_signal(number)
        assert process.wait(30) == 128 + number
    assert "outcome: FAIL" in frozen.read(TASK)


@pytest.mark.rotated
def test_sixteen_processes_lose_no_stamp(frozen):
    commands = [["run", "price", "--", "true"]] * 12 + [["freeze", "price", "--by", f"p{n}"] for n in range(4)]
    started = [subprocess.Popen(["add-git", *args], cwd=frozen.path, stdout=subprocess.DEVNULL) for args in commands]
    assert [process.wait(120) for process in started] == [0] * 16
    stamps = Node("", frozen.read(TASK)).stamps
    assert len(stamps) == 17
    assert len({stamp.text("receipt") for stamp in stamps if stamp.act == "run"}) == 12


KILLER = """
import os, sys
from add_git.cli.main import main

left = int(sys.argv[1])
def count(frame, event, _):
    global left
    if frame.f_code.co_name == "write_all":
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
        return count
sys.settrace(count)
sys.exit(main(["freeze", "price"]))
"""


@pytest.mark.rotated
def test_a_process_killed_at_any_line_of_a_write_leaves_the_old_file_or_the_new(frozen):
    old = frozen.read(TASK)
    seen = set()
    for line in range(100):
        frozen.write(TASK, old)
        code = frozen.sh(sys.executable, "-c", KILLER, str(line), check=False).code
        seen.add(frozen.read(TASK))
        if code == 0:
            break
    assert line > 5
    assert seen == {old, frozen.read(TASK)}
    assert [path.name for path in (frozen.path / ".add/tasks").iterdir()] == ["price.md"]


def test_a_failure_that_a_pipe_hides_earns_no_pass(frozen):
    result = frozen.record_run("price", exit=0, test_other="fail")

    assert result.code == 1
    assert "it is not green: the command fails" in result.stdout
    assert "its report has a failed test" in frozen.refused("gate", "price", "PASS")


def test_a_typed_pass_on_a_receipt_with_a_failure_does_not_verify(frozen):
    frozen.land()
    frozen.record_run("price", exit=0, test_other="fail")
    frozen.edit(".add/tasks/price.md", "outcome: FAIL", "outcome: PASS")
    frozen.stamp("price", "act: gate, authority: process, outcome: PASS, receipt: /tasks/price.d/runs/1.md")
    frozen.edit(".add/tasks/price.md", "status: build", "status: done")

    assert "gate_unproven" in frozen.errors("--base", "main")


def test_a_skipped_test_is_no_failure(frozen):
    assert frozen.record_run("price", test_windows="skip").code == 0
    assert "failed:" not in frozen.read(".add/tasks/price.d/runs/1.md")
    assert frozen.add_git("gate", "price", "PASS").code == 0


def test_a_command_that_changes_source_outside_the_scope_earns_no_pass(frozen):
    frozen.write("src/rates.py", "RATE = 1\n")
    command = frozen.test_command()
    command[2] = f"echo 'RATE = 2' > src/rates.py; {command[2]}"

    assert frozen.add_git("run", "price", "--", *command).code == 1
    assert "its command changed src/rates.py" in frozen.refused("gate", "price", "PASS")


def test_a_report_that_cannot_be_read_beside_one_that_can_is_not_green(frozen):
    frozen.write("whole.txt", GOOD)
    frozen.write("cut.txt", GOOD[:-5])
    write_both = "cp whole.txt r1.xml; cp cut.txt r2.xml"

    result = frozen.add_git("run", "price", "--junit", "r*.xml", "--", "sh", "-c", write_both)

    assert result.code == 1
    assert "the unreadable report r2.xml" in result.stdout
    assert frozen.add_git("gate", "price", "PASS").code == 1
