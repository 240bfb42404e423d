"""The proofs that this clone has made, so that a landing does not make them again. No green run is remembered."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress

from add_git import __version__, disk
from add_git.bundle import seals
from add_git.git.repository import Repository
from add_git.git.snapshot import Snapshot
from add_git.judge.verification import Verification
from add_git.proof.promises import Promise
from add_git.runner.user_command import Command
from add_git.work.scope_digest import scope_digest
from add_git.work.shared_files import shared_files


def key(
    command: Command,
    verification: Verification,
    earlier: Snapshot,
    own: Snapshot,
    changed: Iterable[str],
    judged: Sequence[Promise],
) -> str:
    """It changes with the command, the settings, each changed file, and each task's contract, scope and checks."""
    folder = own.repo.relative(os.path.realpath(command.cwd))
    facts = [
        __version__,
        [command.words, command.reports, folder],
        [repr(verification.settings), verification.is_proposed_change],
        [(path, earlier.blob(path), own.blob(path)) for path in sorted(changed)],
        sorted(_of_task(promise, own) for promise in judged),
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def _of_task(promise: Promise, own: Snapshot) -> str:
    view = promise.view
    task = promise.task.node
    shared = shared_files(view)
    scope = sorted(row for row in scope_digest(view.bundle, task).items() if not shared.holds(row[0]))
    check_files = sorted({(path, own.blob(path) or "") for check in promise.checks for path in check.files})
    return json.dumps([promise.path, seals.digests(task), task.word("kind"), task.word("depth"), scope, check_files])


def has(repo: Repository, key: str) -> bool:
    return os.path.exists(_file(repo, key))


def remember(repo: Repository, key: str) -> None:
    """A sandbox may have made `.git` read-only. The landing then makes the proof again."""
    with suppress(OSError):
        disk.write(_file(repo, key), "")


def _file(repo: Repository, key: str) -> str:
    return os.path.join(repo.cache_folder, "proofs", key)
