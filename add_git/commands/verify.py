"""`add-git verify`: choose the range, judge it, and say what was judged."""

from add_git.git.snapshot import Snapshot
from add_git.judge import ci, profiles, ranges, trunk
from add_git.judge.verdict import Verdict
from add_git.judge.verification import Verification
from add_git.load.change import Change, Range
from add_git.work.active import Activity


def verify(
    snapshot: Snapshot,
    base: str | None = None,
    *,
    history: bool = False,
    task: str | None = None,
    plan: str | None = None,
) -> tuple[Verdict, list[Change]]:
    repo, job = snapshot.repo, ci.job()
    main = trunk.find(repo, hint=job.default_branch, plan=plan)
    here = snapshot.commit in (None, repo.head)
    activity = Activity(job.source_branch or job.pushed_branch or (repo.branch if here else None), task, here, plan)
    commit_range = ranges.for_verify(snapshot, main, job, base, history)
    if not commit_range and main.tip and repo.head and activity.names_a_task:
        # A lane is held to its bounds before its first commit too, and in a clone with no remote.
        commit_range = ranges.for_commit(snapshot, main)
    on_trunk = (job.pushed_branch or repo.branch) == main.name and not (job.target_branch or job.target_commit)
    verification = Verification(snapshot, commit_range, activity, on_trunk=on_trunk)
    verdict = verification.verdict(profiles.VERIFY)
    return verdict._replace(notes=(_judged(commit_range), *verdict.notes)), verification.changes


def _judged(commit_range: Range | None) -> str:
    if not commit_range:
        return "change checks did not run, since there is no base: give --base REF"
    if commit_range.audit:
        return "audited all commits since the bundle's first"
    return f"judged the change from {commit_range.label}" + (
        f" ({commit_range.base[:10]})" if commit_range.base and commit_range.base[:10] not in commit_range.label else ""
    )
