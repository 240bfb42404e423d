"""What an agent waits for before an edit, in the lane of an open task."""

import json
import shutil
import subprocess
from pathlib import Path

from benchmarks import generate
from benchmarks.generate import git
from benchmarks.measure import Cost, measure

IN_SCOPE = "`hook agent`, a file in the scope, beside the import"
DENIED = "`hook agent`, a file that it denies, beside the import"
FIRST_EDIT = "`hook agent`, a file's first edit, beside the import"
ROWS = (IN_SCOPE, DENIED, FIRST_EDIT)


def costs(repo: Path) -> dict[str, Cost]:
    slug = generate.task_slug(generate.OPEN_TASK)
    git(repo, "switch", "-q", "-c", f"task/{slug}")
    hashed = json.loads(subprocess.check_output(["add-git", "hash", slug, "--format", "json"], cwd=repo))
    own_file = hashed["scope_digest"][0]["path"]
    other_file, _ = generate.source(0)

    def forget_briefings() -> None:
        shutil.rmtree(repo / ".git/add-git/briefed", ignore_errors=True)

    found = {
        IN_SCOPE: measure(repo, *_command(repo, own_file, "additionalContext")),
        DENIED: measure(repo, *_command(repo, other_file, "deny")),
        FIRST_EDIT: measure(repo, *_command(repo, own_file, ""), before=forget_briefings),
    }
    git(repo, "switch", "-q", "-")
    return found


def _command(repo: Path, path: str, first_answer: str) -> list[str]:
    """The hook is silent when it fails, which would be quick and no measurement. So its first answer is checked."""
    event = {"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": str(repo), "tool_name": "Edit"}
    file = repo / ".git/agent-event.json"
    file.write_text(json.dumps(event | {"tool_input": {"file_path": path}}))
    command = ["sh", "-c", 'exec add-git hook agent < "$0"', str(file)]
    answer = subprocess.check_output(command, cwd=repo, text=True)
    if first_answer not in answer:
        raise SystemExit(f"hook agent did not answer with {first_answer} for {path}")
    return command
