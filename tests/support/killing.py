"""Killing add-git just before one of its writes."""

import signal
import sys

_KILLER = """
import os, sys
from add_git.cli.main import main

left = int(sys.argv[1])
git_writes = set(sys.argv[2].split())

def watch(event, args):
    global left
    is_git_write = event == "subprocess.Popen" and git_writes & set(args[1])
    if event == "os.rename" or is_git_write:
        left -= 1
        if left == 0:
            os.kill(os.getpid(), 9)

sys.addaudithook(watch)
sys.exit(main(sys.argv[3:]))
"""


def is_killed_before(repo, write, command, git_writes):
    """A write is a file that is replaced, or a git command with one of these words. The first has the number 1."""
    result = repo.sh(sys.executable, "-c", _KILLER, str(write), " ".join(git_writes), *command, check=False)
    return result.code == -signal.SIGKILL
