"""Judging one ref of a push."""

from typing import NamedTuple

from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.judge import profiles, ranges
from add_git.judge.project import Project
from add_git.judge.trunk import Trunk
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification
from add_git.load import config
from add_git.work.active import Activity


class RefUpdate(NamedTuple):
    ref: str
    old: str
    """All zeros, or empty, if the ref is new."""
    new: str
    """All zeros if the ref is deleted."""

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/")


def judge_update(repo: Repository, main: Trunk, update: RefUpdate) -> Verdict:
    # A deletion, and a tag of something that is no commit, bring no bundle.
    commit = update.new.strip("0") and repo.commit(update.new)
    if not commit:
        return Verdict([])
    old = ""
    if update.old.strip("0"):
        old = update.old
    if not any(_has_work_items(repo, revision) for revision in (commit, old, main.tip)):
        return Verdict([])
    return _judge(Committed(repo, commit), main, update.branch, old)


def _judge(pushed: Committed, main: Trunk, branch: str, old: str) -> Verdict:
    repo = pushed.repo
    on_trunk = branch == main.name
    # The environment speaks of this worktree's work, and the trunk holds everyone's.
    is_this_worktrees = not repo.is_bare and pushed.commit == repo.head and not on_trunk
    commit_range = ranges.for_push(pushed, main, branch, old)
    activity = Activity(branch, here=is_this_worktrees)
    verification = Verification(Project.of(pushed), commit_range, activity, on_trunk=on_trunk)
    if config.FILE in pushed.changed_since(commit_range.base):
        verification.proposed.checked()
    if verification.settings.is_draft(branch) and not on_trunk:
        return verification.verdict(profiles.DRAFT_PUSH)
    return verification.verdict(profiles.PUSH)


def _has_work_items(repo: Repository, revision: str | None) -> bool:
    commit = revision and repo.commit(revision)
    if not commit:
        return False
    project = Project(repo).at_commit(commit)
    has_bundle = any(project.snapshot.is_folder(root) for root in project.settings.bundles)
    return has_bundle or bool(project.ticket_stores)
