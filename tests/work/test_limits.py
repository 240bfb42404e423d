"""Files as people save them, and files past the limits."""

import os
import pty
import subprocess
import sys

import pytest

from add_git.base import disk
from add_git.bundle import node

TASK = ".add/tasks/price.md"
RECEIPT = ".add/tasks/price.d/runs/1.md"
FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: f"\ufeff{text}",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "letter case": lambda text: (
        text.replace("## RULES", "## Rules").replace("status:", "Status:").replace("exit:", "Exit:")
    ),
    "four spaces": lambda text: text.replace("\n    ", "\n\0").replace("\n  ", "\n    ").replace("\0", " " * 8),
}


@pytest.mark.rotated
@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_changes_no_verdict(repo, form):
    repo.task("price")
    repo.freeze_run_gate("price")
    repo.land()
    for path in (TASK, RECEIPT):
        repo.write(path, FORMS[form](repo.read(path)))
    assert repo.errors("--base", "main") == []
    assert repo.add_git("fresh", "price").code == 0
    repo.freeze_run_gate("price")
    repo.edit(TASK, "rounds down", "rounds")
    assert repo.errors("--base", "main") == ["contract_drift"]


def capped(repo, *args):
    return repo.sh("sh", "-c", 'ulimit -v 2000000; exec add-git "$@"', "sh", *args, check=False)


@pytest.mark.rotated
@pytest.mark.parametrize("committed", [False, True])
def test_a_huge_file_is_refused_by_name_within_2_gb(repo, committed):
    os.truncate(repo.write(TASK, ""), disk.MAX_BYTES + 1)
    if committed:
        repo.commit()
    result = capped(repo, "verify")
    assert result.code == 2
    assert TASK in result.stderr
    assert "larger than 200 MB" in result.stderr


@pytest.mark.rotated
@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        (TASK, "---\ntype: Task\n---\n" + "\n" * node.MAX_LENGTH, "longer than 10,000,000"),
        (TASK, "---\ntype: Task\na: " + "[" * 100_000 + "\n---\n", "nested more than 64"),
        (TASK, f"---\ntype: Task\nscope: [ {'a*' * 600} ]\n---\n", "longer than 1,024"),
        (".add-git.yaml", "ignore: " + "[" * 100_000, ".add-git.yaml:1"),
        (".add-git.yaml", "#" * 2_000_000, "larger than 1,000,000"),
        (".adlc/tickets.json", "[" * 100_000, "tickets.json:1"),
        (".adlc/tickets.json", "[" * 100 + "]" * 100, "nested more than 64"),
    ],
    ids=lambda value: value[:20],
)
def test_input_past_a_limit_gets_a_clear_error(repo, path, text, said):
    repo.write(path, text)
    result = capped(repo, "preflight")
    assert result.code > 0, result.output[:500]
    assert said in result.output, result.output[:500]


def test_long_work_shows_progress_on_a_terminal_and_nowhere_else(repo):
    script = "from add_git.base import terminal; terminal.QUIET_SECONDS = 0\n"
    script += "from add_git.cli.main import main; main(['verify'])"
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", script], cwd=repo.path, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert b"add-git: check 0 of" in shown
    assert repo.sh(sys.executable, "-c", script).stderr == ""
