"""The hooks that the pre-commit framework runs."""

import os
import sys
from typing import NamedTuple

from add_git.base import disk, terminal
from add_git.base.errors import Failure
from add_git.git.checkout_files import REPOSITORY_VARIABLES
from add_git.git.repository import Repository
from add_git.git.restore import stage
from add_git.git.uncommitted import WorkingTree
from add_git.merge.sync import bundles_compiled_here, recompile_for_commit, recompile_warnings, write_unedited
from add_git.stores.project import Project
from add_git.verify import profiles
from add_git.verify.hook_verdicts import RefUpdate
from add_git.verify.verification import Verification
from add_git.wiring.commit_hook import is_automatic_merge, next_commit, pre_merge_commit, print_findings
from add_git.wiring.install import Wiring, install_pieces, install_push_recorder
from add_git.wiring.pieces import HooksFolder, reads_shared
from add_git.wiring.push_hooks import judge_updates, parse_updates, split_lines, unpushed_branches

_PUSH_RECORD = "add-git-pushed-refs"


class _NamedRange(NamedTuple):
    base: str
    tip: str


def framework_commit(repo: Repository, args: list[str]) -> int:
    """The `add-git-commit` hook. It is three hooks in one, since the framework reports on each."""
    verdict = framework_verify(repo, args)
    framework_drivers(repo, args)
    # The compiled files of an automatic merge are left to post-merge.
    if _is_committing() and is_automatic_merge(repo):
        return verdict
    return max(verdict, framework_sync(repo, args))


def framework_verify(repo: Repository, args: list[str]) -> int:
    """The `add-git-verify` hook."""
    commits = _named_range()
    if commits:
        return _verify_named_range(repo, commits)
    if _is_committing():
        return pre_merge_commit(repo, args)
    project = Project(repo)
    if not _has_work_items(project):
        return 0
    # `pre-commit run --all-files` asks about the files, and CI runs it in shallow clones.
    if repo.shallow:
        terminal.print_warnings("add-git: change checks did not run, since this clone is shallow")
        return print_findings(Verification(project, None).verdict(profiles.VERIFY_IN_HOOK))
    return _verify(project, None)


def framework_sync(repo: Repository, args: list[str]) -> int:
    """The `add-git-sync` hook.

    It never stages: the framework has stashed the unstaged edits, and could not put them back.
    """
    if _is_committing():
        bundles = next_commit(repo).bundles_to_recompile()
    else:
        bundles = bundles_compiled_here(WorkingTree(repo))

    rewritten = []
    for bundle in bundles:
        recompiled = recompile_for_commit(bundle)
        terminal.print_warnings(*recompile_warnings([recompiled]))
        write_unedited(recompiled)
        rewritten += [bundle.full(name) for name in recompiled.behind]
    if not rewritten:
        return 0
    terminal.print_warnings(f"recompiled {', '.join(rewritten)}", f"  fix: {stage(*rewritten)}, then commit again")
    return 1


def framework_drivers(repo: Repository, args: list[str]) -> int:
    """The `add-git-drivers` hook, which registers the merge driver.

    It renews the program's path at each run, since the framework moves its environments. No tracked file is written.
    """
    wiring = Wiring(repo)
    if wiring.has_bundle_or_store():
        install_pieces(repo, wiring.merge_pieces())
        install_push_recorder(repo)
    return 0


def framework_push(repo: Repository, args: list[str]) -> int:
    """The `add-git-push` hook.

    The framework names only one ref of a push. The script `record-push`, which it runs first, keeps them all.
    """
    ref = os.environ.get("PRE_COMMIT_REMOTE_BRANCH")
    commits = _named_range()
    if not ref and commits:
        return _verify_named_range(repo, commits)

    # On a first push the framework gives only the local name.
    new = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    named = RefUpdate(ref or f"refs/heads/{repo.branch}", os.environ.get("PRE_COMMIT_FROM_REF", ""), new)
    recorded = _take_record(repo)
    is_of_this_push = any(update.ref == ref and repo.commit(update.new) == repo.commit(new) for update in recorded)
    if is_of_this_push:
        return judge_updates(repo, recorded)
    if ref:
        _warn_of_other_branches(repo, named)
    return judge_updates(repo, [named])


def framework_prove(repo: Repository, args: list[str]) -> int:
    """The `add-git-prove` hook. `args` are the test command, after any options of `prove` and `--`."""
    if not args:
        raise Failure("add-git-prove has no test command", "give it in the hook's settings, as in args: [pytest]")
    if os.environ.get("PRE_COMMIT_REMOTE_BRANCH", "").startswith("refs/tags/"):
        terminal.print_warnings("prove: a tag is not proven, only a branch")
        return 0
    pushed = repo.commit(os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD")
    if pushed != repo.head:
        fix = "switch to that branch and push from there; or push with SKIP=add-git-prove"
        raise Failure("the pushed commit is not checked out, so its tests cannot be run", fix)
    if not args[0].startswith("-"):
        args = ["--", *args]
    return _exec_prove(args)


def _exec_prove(args: list[str]) -> int:
    """The framework has put add-git's own environment first, where the user's test runner is not installed."""
    variables = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    own_programs = os.path.dirname(sys.executable)
    first, _, rest = variables.get("PATH", "").partition(os.pathsep)
    if first == own_programs and "PRE_COMMIT" in variables:
        variables["PATH"] = rest
        variables.pop("VIRTUAL_ENV", None)
    os.execve(sys.executable, [sys.executable, "-P", "-m", "add_git", "prove", *args], variables)


def _named_range() -> _NamedRange | None:
    """The range of `pre-commit run --from-ref --to-ref`, or of a push."""
    base = os.environ.get("PRE_COMMIT_FROM_REF")
    tip = os.environ.get("PRE_COMMIT_TO_REF")
    if base and tip:
        return _NamedRange(base, tip)
    return None


def _is_committing() -> bool:
    """Git names the index to its commit hooks, and `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def _verify_named_range(repo: Repository, commits: _NamedRange) -> int:
    tip = Project(repo).at_commit(repo.need_commit(commits.tip))
    base = tip.at_commit(repo.need_commit(commits.base))
    if not _has_work_items(tip) and not _has_work_items(base):
        return 0
    return _verify(tip, commits.base)


def _has_work_items(project: Project) -> bool:
    return bool(project.bundles or project.ticket_stores)


def _verify(project: Project, base: str | None) -> int:
    # A commit needs neither of these, and should not wait for them.
    from add_git.verify import ci
    from add_git.verify.verify import verify

    return print_findings(verify(project, ci.job(), base, profile=profiles.VERIFY_IN_HOOK).verdict)


def _take_record(repo: Repository) -> list[RefUpdate]:
    path = os.path.join(repo.git_dir, _PUSH_RECORD)
    text = disk.read(path) or ""
    disk.remove(path)
    return parse_updates(split_lines(text))


def _warn_of_other_branches(repo: Repository, named: RefUpdate) -> None:
    has_native_hook = reads_shared(HooksFolder(repo).path / "pre-push.legacy")
    if has_native_hook:
        return
    fix = "add-git install, so that every ref of a push is judged"
    if install_push_recorder(repo):
        fix = "add-git verify --rev BRANCH; from the next push on, every ref is judged"
    unpushed = unpushed_branches(repo, [os.environ.get("PRE_COMMIT_REMOTE_NAME", "")])
    others = [update.branch for update in unpushed if update.ref != named.ref]
    if others:
        message = f"the framework names only {named.branch}; if this push has any of these too, they were not judged"
        terminal.print_error(Failure(message, fix, *others))
