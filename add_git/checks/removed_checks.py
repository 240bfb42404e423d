"""Tasks that stay done while a change deletes their checks."""

from collections.abc import Iterator
from itertools import groupby

from add_git import shell
from add_git.code import file_kinds
from add_git.findings.finding import Finding
from add_git.git.restore import restore
from add_git.load.change import Change
from add_git.work.task import Task
from add_git.work.view import BundleView


def of_done_tasks(view: BundleView, change: Change) -> Iterator[Finding]:
    if not any(map(file_kinds.is_source_file, change.paths)):
        return
    # No hook runs this check, so none should wait for its imports.
    from add_git.work.lost_checks import lost_checks

    for node, group in groupby(lost_checks(change), key=lambda check: check.task):
        task = Task(view, node)
        lost = list(group)
        files = sorted({check.path for check in lost})
        put_back = _put_back(change, files)
        message = f"{node.slug} stays done, but this change deletes tests that its checks name"
        if node.status == "archived":
            message = f"{node.slug} is archived, not dropped, but this change deletes tests that its checks name"
        fix = f"{put_back}; or, if its feature is being removed, {task.drop_cure()}"
        details = [f"{check.test}, which was in {check.path}" for check in lost]
        yield view.finding(
            "check_removed", node.path, lost[0].line, message, fix, *details, lenient=not task.records_runs
        )


def _put_back(change: Change, files: list[str]) -> str:
    """To restore a file that stays would lose its other edits."""
    base = change.commit_range.base or "HEAD"
    if not any(map(change.tip.snapshot.entry, files)):
        return restore(change.tip.repo, base, *files)
    show = shell.join(["git", "diff", base[:12], "--", *(f":/{path}" for path in files)])
    return f"put them back, as `{show}` shows them"
