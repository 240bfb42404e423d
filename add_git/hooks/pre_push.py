"""pre-push and pre-receive."""

import os
import sys

from add_git.errors import Failure
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.hooks.output import print_findings
from add_git.judge import profiles, ranges, trunk
from add_git.judge.severity import only_conformance_blocks
from add_git.judge.verification import Verification
from add_git.load import config
from add_git.report import terminal
from add_git.text import decode
from add_git.work import detect
from add_git.work.active import Activity


def _lines() -> list[list[str]]:
    return [line.rsplit(" ", 3) for line in decode(sys.stdin.buffer.read()).splitlines()]


def pre_push(repo: Repository, args: list[str]) -> int:
    return _judge_all(repo, [(ref, old, new) for _, new, ref, old in _lines()])


def pre_receive(repo: Repository, args: list[str]) -> int:
    return _judge_all(repo, [(ref, old, new) for old, new, ref in _lines()])


def framework_push(repo: Repository, args: list[str]) -> int:
    """The framework names only the first ref, and on a first push only its local name."""
    new, old, local, remote = (
        os.environ.get(f"PRE_COMMIT_{name}", "") for name in ("TO_REF", "FROM_REF", "LOCAL_BRANCH", "REMOTE_BRANCH")
    )
    return _judge_all(repo, [(remote or f"refs/heads/{repo.branch}", old, new or local or "HEAD")])


def _judge_all(repo: Repository, updates: list[tuple[str, str, str]]) -> int:
    """One ref that cannot be judged hides nothing about the others."""
    main, worst = trunk.find(repo), 0
    for ref, old, new in updates:
        try:
            # A deletion, and a tag of something that is no commit, bring no bundle.
            if commit := new.strip("0") and repo.commit(new):
                worst = max(worst, _judge(Committed(repo, commit), main, ref, old if old.strip("0") else ""))
        except Failure as failure:
            terminal.print_error(Failure(f"{ref}: {failure.message}", failure.fix, *failure.details))
            worst = failure.exit_code
    return worst


def _judge(pushed: Committed, main: trunk.Trunk, ref: str, old: str) -> int:
    branch = ref.removeprefix("refs/heads/")
    in_sight = [
        pushed,
        *(Committed(pushed.repo, commit) for name in (old, main.tip) if name and (commit := pushed.repo.commit(name))),
    ]
    if not any(detect.stores(each) or any(map(each.is_folder, config.read(each).bundles)) for each in in_sight):
        return 0
    # The environment speaks of this worktree's work, and the trunk holds everyone's.
    activity = Activity(
        branch, here=not pushed.repo.is_bare and pushed.commit == pushed.repo.head and branch != main.name
    )
    verification = Verification(
        pushed, ranges.for_push(pushed, main, branch, old), activity, on_trunk=branch == main.name
    )
    if verification.commit_range and config.FILE in pushed.changed_since(verification.commit_range.base):
        verification.proposed.checked()
    verdict = verification.verdict(profiles.PUSH)
    if verification.settings.is_draft(branch) and branch != main.name:
        verdict = verdict._replace(findings=only_conformance_blocks(verdict.findings))
    return print_findings(verdict, f"add-git: pushing {branch}")
