"""`add-git verify`: choose the range, judge it, and say what was judged."""

from add_git.checks.active import Activity
from add_git.git.snapshot import Snapshot
from add_git.judge import ci, occasions, ranges, trunk
from add_git.judge.run import Trial
from add_git.judge.verdict import Verdict
from add_git.load.change import Change, Range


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
    span = ranges.for_verify(snapshot, main, job, base, history)
    if not span and main.tip and repo.head and activity.names_a_task:
        # A lane is held to its bounds before its first commit too, and in a clone with no remote.
        span = ranges.for_commit(snapshot, main)
    on_trunk = (job.pushed_branch or repo.branch) == main.name and not (job.target_branch or job.target_commit)
    trial = Trial(snapshot, span, activity, on_trunk=on_trunk)
    verdict = trial.verdict(occasions.VERIFY)
    return verdict._replace(notes=(_judged(span), *verdict.notes)), trial.changes


def _judged(span: Range | None) -> str:
    if not span:
        return "change checks did not run, since there is no base: give --base REF"
    if span.audit:
        return "audited all commits since the bundle's first"
    return f"judged the change from {span.label}" + (
        f" ({span.base[:10]})" if span.base and span.base[:10] not in span.label else ""
    )
