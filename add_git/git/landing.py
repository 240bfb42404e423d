"""The merges, commits and ref updates of a landing. They run none of the user's hooks, and take no merge options."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from add_git.base import disk
from add_git.git.command import Git, GitFailed, nul_joined
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed
from add_git.git.uncommitted import Staged, WorkingTree

_MERGE = ("merge", "--quiet", "--strategy=ort", "--no-autostash", "--no-verify-signatures")
_KEYS = r"^(commit\.gpgsign|hook\..*\.event|branch\..*\.mergeoptions)$"


class LandingSettings(NamedTuple):
    signs_commits: bool
    overrides: dict[str, str]
    """The configuration that a landing's git commands get in place of the user's."""

    def git_for(self, repo: Repository) -> Git:
        """The overrides go in the environment, since `-c` cannot take a key with `=` in it."""
        start = int(repo.git.env.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(start + len(self.overrides))}
        for number, (key, value) in enumerate(self.overrides.items(), start):
            variables[f"GIT_CONFIG_KEY_{number}"] = key
            variables[f"GIT_CONFIG_VALUE_{number}"] = value
        return repo.git.with_env(**variables)


def read_settings(repo: Repository) -> LandingSettings:
    signs_commits = False
    overrides = {"core.hooksPath": os.devnull}
    for record in repo.git.records("config", "-z", "--type=bool-or-str", "--get-regexp", _KEYS, allow=[1]):
        key, _, value = record.partition("\n")
        if key == "commit.gpgsign":
            signs_commits = value == "true"
        elif key.startswith("hook."):
            # From git 2.54 a hook can be set in the configuration, where core.hooksPath does not turn it off.
            overrides[f"{key.removesuffix('.event')}.enabled"] = "false"
        else:
            overrides[key] = ""
    return LandingSettings(signs_commits, overrides)


def add_detached_worktree(git: Git, path: str, commit: str) -> None:
    git.text("worktree", "add", "--quiet", "--force", "--detach", path, commit)


def add_empty_worktree(git: Git, path: str, commit: str) -> None:
    git.text("worktree", "add", "--quiet", "--force", "--detach", "--no-checkout", path, commit)


def merge_without_commit(repo: Repository, commit: str) -> bool:
    """Merge into the index and the working tree, and say whether that went without a conflict."""
    exit_code, _ = repo.git.call(*_MERGE, "--no-commit", "--no-ff", "--no-rerere-autoupdate", commit, allow=[1])
    return exit_code == 0


def paths_with_changed_markers(repo: Repository, before: str, after: str) -> list[str]:
    """The text files in which a line that could start a conflict was added or removed."""
    return repo.git.records("diff-tree", "-r", "-z", "-M", "--name-only", "-G^<<<<<<< ", before, after, "--")


def stage_all(repo: Repository, folder: str) -> None:
    repo.git.text("add", "--all", "--", folder)


def commit_tree(git: Git, tree: str, parents: Sequence[str], message: str, *, signed: bool) -> str:
    options = []
    if signed:
        options.append("-S")
    for parent in parents:
        options += ["-p", parent]
    # The message is UTF-8, whatever encoding the user writes theirs in.
    utf8 = ("-c", "i18n.commitEncoding=UTF-8")
    return git.text(*utf8, "commit-tree", *options, f"{tree}^{{tree}}", stdin=f"{message}\n")


def reset_scratch(repo: Repository, commit: str) -> None:
    """This discards all that is not committed, so it is only for a worktree of add-git's own."""
    repo.git.text("reset", "--quiet", "--hard", commit)
    repo.head = commit


def clean_scratch(repo: Repository) -> None:
    """Ignored files stay."""
    repo.git.text("clean", "--quiet", "--force", "-d")


def remove_scratch(repo: Repository, path: str) -> None:
    repo.git.text("worktree", "remove", "--force", path)


def switch_scratch(git: Git, commit: str) -> None:
    """Unlike a reset, this moves no branch that someone has checked out there. It gets every file."""
    git.text("-c", "core.sparseCheckout=false", "checkout", "--quiet", "--force", "--detach", commit, "--")


def update_submodules(git: Git, paths: Sequence[str]) -> None:
    git.text("submodule", "--quiet", "update", "--checkout", "--force", "--recursive", "--", *paths)


def checked_out(checkout: Repository) -> tuple[str, str]:
    """HEAD's commit and its ref, as they are at this moment."""
    commit, ref = checkout.git.text("rev-parse", "HEAD", "--symbolic-full-name", "HEAD").split()
    return commit, ref


def fast_forward(git: Git, commit: str) -> None:
    git.text(*_MERGE, "--ff-only", "--no-overwrite-ignore", commit)


def move_branch(repo: Repository, branch: str, old: str, new: str) -> None:
    repo.git.as_user().text("update-ref", "-m", "add-git land", f"refs/heads/{branch}", new, old)


def delete_branch(repo: Repository, branch: str, tip: str) -> None:
    repo.git.as_user().text("update-ref", "-d", f"refs/heads/{branch}", tip)


# The remote.


def remote_url(repo: Repository, remote: str) -> str:
    return repo.git.text("remote", "get-url", "--", remote)


def fetch(repo: Repository, remote: str, branch: str) -> str:
    """Fetch one branch, and return its commit. That is empty if the remote has no such branch."""
    git = repo.git.as_user()
    ref = f"refs/heads/{branch}"
    if ref not in git.text("ls-remote", "--", remote, ref).split():
        return ""
    copy = f"refs/remotes/{remote}/{branch}"
    only_that = ("--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head")
    git.text("fetch", "--quiet", *only_that, "--", remote, f"+{ref}:{copy}")
    return repo.git.text("rev-parse", "--verify", copy)


def push(repo: Repository, remote: str, branch: str, commit: str) -> None:
    repo.git.as_user().text("push", "--quiet", "--", remote, f"{commit}:refs/heads/{branch}")


def push_over(repo: Repository, remote: str, branch: str, commit: str, old: str) -> None:
    """Git refuses unless the remote's branch is still at `old`, or still missing if that is empty."""
    ref = f"refs/heads/{branch}"
    repo.git.as_user().text("push", "--quiet", f"--force-with-lease={ref}:{old}", "--", remote, f"{commit}:{ref}")


def was_declined(error: GitFailed) -> bool:
    """Whether the server itself turned a push down. Git does not translate these words."""
    return "[remote rejected]" in error.said


# The branch of a pull request.


def parents_of(repo: Repository, commit: str) -> list[str]:
    return repo.git.text("rev-parse", f"{commit}^@").split()


def first_parent_line(repo: Repository, base: str, tip: str) -> list[str]:
    """The oldest is first."""
    return repo.git.text("rev-list", "--first-parent", "--reverse", tip, f"^{base}", "--").split()


def copy_commit(repo: Repository, original: str, tree: str, parent: str, *, signed: bool) -> str:
    """A commit with the author and the message of `original`."""
    fields = repo.git.text("log", "-1", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B", original, "--")
    name, email, date, message = fields.split("\0", 3)
    git = repo.git.with_env(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_AUTHOR_DATE=f"@{date}")
    return commit_tree(git, tree, [parent], message.rstrip("\n"), signed=signed)


def commits_without_a_copy(repo: Repository, old: str, new: str, known: Sequence[str]) -> list[str]:
    """One line for each commit of `old` that `known` do not hold, and whose change no commit of `new` makes."""
    options = ("--left-only", "--cherry-pick", "--no-commit-header", "--format=%h %an: %s")
    listing = repo.git.text("rev-list", *options, f"{old}...{new}", "--not", *known, "--")
    return listing.splitlines()


def set_ref(repo: Repository, ref: str, commit: str) -> None:
    repo.git.text("update-ref", ref, commit)


def delete_ref(repo: Repository, ref: str) -> None:
    repo.git.text("update-ref", "-d", ref)


# Moving a checkout, so that a move which is cut short can be undone.


def fast_forward_checkout(checkout: Repository, settings: LandingSettings, old: str, new: str) -> None:
    """Git writes the files first, then the index, and then the ref.

    If it is stopped between them, the files that it has written look like a person's edits. So a note in the git
    folder says which move was under way.
    """
    disk.write(_note(checkout), f"{old} {new}\n")
    try:
        fast_forward(settings.git_for(checkout), new)
    except GitFailed:
        undo_unfinished_move(checkout, settings)
        raise
    checkout.head = new
    disk.remove(_note(checkout))


def undo_unfinished_move(checkout: Repository, settings: LandingSettings) -> None:
    note = disk.read(_note(checkout))
    if note is None:
        return
    old, new = note.split()
    if checkout.commit("HEAD") == old:
        _put_back(checkout, settings, Committed(checkout, old), Committed(checkout, new))
    disk.remove(_note(checkout))


def _put_back(checkout: Repository, settings: LandingSettings, old: Committed, new: Committed) -> None:
    """A file that holds anything but what one of the two commits has is a person's, and stays as it is."""
    moved = sorted(new.changed_since(old.commit))
    on_disk = WorkingTree(checkout)
    on_disk.prepare(moved)
    staged = Staged(checkout)
    to_reset = []
    to_remove = []
    for path in moved:
        known = (old.blob(path), new.blob(path), None)
        is_as_it_was = on_disk.entry(path) == staged.entry(path) == old.entry(path)
        if is_as_it_was or on_disk.blob(path) not in known or staged.blob(path) not in known:
            continue
        to_reset.append(path)
        if on_disk.entry(path) and not old.entry(path):
            to_remove.append(path)
    if not to_reset:
        return

    git = settings.git_for(checkout)
    for path in to_remove:
        disk.remove(checkout.path(path))
    git.text("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=nul_joined(to_reset))
    to_write = [path for path in to_reset if old.entry(path)]
    git.text("checkout-index", "--force", "--index", "-z", "--stdin", stdin=nul_joined(to_write))


def _note(checkout: Repository) -> str:
    return os.path.join(checkout.git_dir, "add-git-moving")
