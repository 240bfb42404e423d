"""What a run says of the command."""

import shutil
import sys

import pytest
from support.process import execute

INTERRUPTS_ITS_PARENT = """
import os, signal, time
signal.signal(signal.SIGINT, lambda *_: os._exit(7))
os.kill(os.getppid(), signal.SIGINT)
time.sleep(0.3)
"""


def test_on_windows_an_interrupt_is_left_to_the_console_and_still_fails_the_run(monkeypatch):
    """There `send_signal(SIGINT)` raises. The command would exit with 7 if the signal were sent."""
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        execution = execute([sys.executable, "-c", INTERRUPTS_ITS_PARENT])

    assert execution.exit == 130


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_a_todo_of_node_that_throws_has_neither_passed_nor_failed(tmp_path):
    (tmp_path / "a.test.js").write_text("require('node:test')('later', { todo: true }, () => { throw Error() })\n")

    execution = execute(
        ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=r.xml"], cwd=str(tmp_path)
    )

    assert execution.results.tests == {"test::later": False}
    assert execution.is_green


def test_a_failure_counts_though_a_skip_follows_it(tmp_path):
    (tmp_path / "written").write_text("<testsuite><testcase name='a'><failure/><skipped/></testcase></testsuite>")

    execution = execute(["cp", "written", "r.xml"], ["r.xml"], str(tmp_path))

    assert execution.results.failed == {"a"}
