"""A repository: where it is, its refs and its configuration."""

import os
from functools import cached_property
from typing import NamedTuple

from add_git import disk
from add_git.errors import Failure
from add_git.git.command import Git, GitFailed
from add_git.git.objects import Objects

UNSHALLOW = "git fetch --unshallow (on GitHub, check out with fetch-depth: 0; on GitLab, set GIT_DEPTH: 0)"


class Ref(NamedTuple):
    commit: str
    points_to: str
    upstream: str


def _locate(start: str | None) -> list[str]:
    """Whether this is a working tree; its git folder, common folder and index; and the way up to its root."""
    questions = ("--is-inside-work-tree", "--git-dir", "--git-common-dir", "--git-path", "index", "--show-cdup")
    git = Git(start)
    try:
        answers = git.text("rev-parse", "--path-format=absolute", *questions).split("\n")
    except GitFailed as error:
        if "not a git repository" in error.said:
            raise Failure("this is not a git repository", "cd into one, or run git init") from None
        raise
    # Git before 2.31 does not know the option, and prints it as if it were an answer.
    if answers[0].startswith("--"):
        git.need_supported_version()
    return answers


class Repository:
    def __init__(self, start: str | None = None) -> None:
        answers = _locate(start)
        self.is_bare = answers[0] != "true"
        self.git_dir = answers[1]
        self.common_dir = answers[2]
        self.index_file = answers[3]
        self.cache_folder = os.path.join(self.common_dir, "add-git")
        if self.is_bare:
            self.root = self.git_dir
        else:
            self.root = os.path.realpath(os.path.join(start or ".", answers[4]))
        # Git gives its hooks relative paths, which would not survive the move to the root.
        absolute = {"GIT_DIR": self.git_dir, "GIT_INDEX_FILE": self.index_file, "GIT_WORK_TREE": self.root}
        self.git = Git(self.root, {name: path for name, path in absolute.items() if name in os.environ})
        self.objects = Objects(self.git)

    def path(self, relative: str) -> str:
        return os.path.join(self.root, relative)

    def relative(self, place: str) -> str:
        """A place on the disk as git names it. It starts with `..` if it is outside the worktree."""
        return os.path.relpath(place, self.root).replace(os.sep, "/")

    def git_path(self, name: str) -> str:
        return self.git.text("rev-parse", "--path-format=absolute", "--git-path", name)

    def need_work_tree(self) -> None:
        if self.is_bare:
            raise Failure("there is no working tree here", "run this in a checkout, or read a commit with --rev REV")

    def commit(self, revision: str) -> str | None:
        question = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        code, found = self.git.call(*question, allow=[1, 128])
        if code:
            return None
        return found.decode().strip()

    def need_commit(self, revision: str) -> str:
        commit = self.commit(revision)
        if commit:
            return commit
        fix = UNSHALLOW if self.shallow else "check its name, or git fetch"
        raise Failure(f"unknown revision `{revision}`", fix)

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.objects.ref_target("HEAD")

    @cached_property
    def branch(self) -> str | None:
        ref = self.git.maybe("symbolic-ref", "--quiet", "HEAD")
        if ref is None:
            return None
        return ref.removeprefix("refs/heads/")

    @cached_property
    def merging(self) -> list[str]:
        """The commits that are being merged into HEAD."""
        recorded = disk.read(os.path.join(self.git_dir, "MERGE_HEAD"))
        if recorded:
            # For an annotated tag, git records the tag's own id.
            return [self.objects.ref_target(f"{name}^{{commit}}") or name for name in recorded.split()]
        # During pre-merge-commit there is no MERGE_HEAD yet.
        named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
        return [commit for commit in named if commit != self.head]

    @cached_property
    def squashing(self) -> str | None:
        """The commit that `git merge --squash` has brought in, until that is committed."""
        message = disk.read(os.path.join(self.git_dir, "SQUASH_MSG")) or ""
        for line in message.split("\n"):
            if line.startswith("commit "):
                return self.objects.ref_target(line.removeprefix("commit "))
        return None

    @cached_property
    def copying(self) -> str | None:
        """The commit that a squash or a pick is bringing in. The next commit will not have it as a parent."""
        return self.squashing or self.objects.ref_target("CHERRY_PICK_HEAD")

    @cached_property
    def shallow(self) -> frozenset[str]:
        """The commits whose parents this clone lacks."""
        recorded = disk.read(os.path.join(self.common_dir, "shallow")) or ""
        return frozenset(recorded.split())

    @cached_property
    def empty_tree(self) -> str:
        return self.git.text("hash-object", "-t", "tree", "--stdin")

    def merge_base(self, trunk: str, *tips: str) -> str | None:
        """Where the trunk parts from a merge of the tips."""
        if not tips:
            return None
        return self.git.maybe("merge-base", trunk, *tips)

    def holds(self, tip: str, commit: str) -> bool:
        return self.git.maybe("merge-base", "--is-ancestor", commit, tip) is not None

    def refs(self, *patterns: str) -> dict[str, Ref]:
        fields = "--format=%(refname) %(objectname) %(symref) %(upstream)"
        refs = {}
        for line in self.git.text("for-each-ref", fields, "--", *patterns).split("\n"):
            if line:
                name, commit, points_to, upstream = line.split(" ")
                refs[name] = Ref(commit, points_to, upstream)
        return refs

    def setting(self, key: str, *where: str) -> str | None:
        return self.git.maybe("config", *where, "--get", key)

    def set(self, key: str, value: str | None) -> bool:
        """Set or unset a key in this clone's configuration, and say whether that changed it."""
        if self.setting(key, "--local") == value:
            return False
        if value is None:
            self.git.text("config", "--local", "--unset-all", key)
        else:
            self.git.text("config", "--local", "--replace-all", key, value)
        return True
