"""Passing an interrupt on to the command."""

import sys

from add_git.runner.execute import execute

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
