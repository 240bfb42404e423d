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


class Repository:
    def __init__(self, start: str | None = None) -> None:
        here = Git(start)
        questions = ("--is-inside-work-tree", "--git-dir", "--git-common-dir", "--git-path", "index", "--show-cdup")
        try:
            answers = here.text("rev-parse", "--path-format=absolute", *questions).split("\n")
        except GitFailed as error:
            if "not a git repository" in error.said:
                raise Failure("this is not a git repository", "cd into one, or run git init") from None
            raise
        inside, self.git_dir, self.common_dir, self.index_file = answers[:4]
        self.is_bare = inside != "true"
        self.root = os.path.realpath(os.path.join(start or ".", answers[4])) if not self.is_bare else self.git_dir
        # Git gives its hooks relative paths, which would not survive the move to the root.
        given = {"GIT_DIR": self.git_dir, "GIT_INDEX_FILE": self.index_file, "GIT_WORK_TREE": self.root}
        self.git = Git(self.root, {name: path for name, path in given.items() if name in os.environ})
        self.objects = Objects(self.git, self.git_dir)

    def path(self, relative: str) -> str:
        return os.path.join(self.root, relative)

    def git_path(self, name: str) -> str:
        return self.git.text("rev-parse", "--path-format=absolute", "--git-path", name)

    def need_work_tree(self) -> None:
        if self.is_bare:
            raise Failure("there is no working tree here", "run this in a checkout, or read a commit with --rev REV")

    def commit(self, revision: str) -> str | None:
        question = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        code, found = self.git.call(*question, allow=[1, 128])
        return None if code else found.decode().strip()

    def need_commit(self, revision: str) -> str:
        if commit := self.commit(revision):
            return commit
        raise Failure(f"unknown revision `{revision}`", UNSHALLOW if self.shallow else "check its name, or git fetch")

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.commit("HEAD")

    @cached_property
    def branch(self) -> str | None:
        ref = self.git.maybe("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    @cached_property
    def merging(self) -> list[str]:
        """The commits that are being merged into HEAD."""
        recorded = disk.read(os.path.join(self.git_dir, "MERGE_HEAD"))
        if recorded:
            return recorded.split()
        # During pre-merge-commit there is no MERGE_HEAD yet.
        named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
        return [commit for commit in named if commit != self.head]

    @cached_property
    def shallow(self) -> frozenset[str]:
        """The commits whose parents this clone lacks."""
        return frozenset((disk.read(os.path.join(self.common_dir, "shallow")) or "").split())

    @cached_property
    def empty_tree(self) -> str:
        return self.git.text("hash-object", "-t", "tree", "--stdin")

    def merge_base(self, trunk: str, *tips: str) -> str | None:
        """Where the trunk parts from a merge of the tips."""
        return self.git.maybe("merge-base", trunk, *tips) if tips else None

    def holds(self, tip: str, commit: str) -> bool:
        return self.git.maybe("merge-base", "--is-ancestor", commit, tip) is not None

    def refs(self, *patterns: str) -> dict[str, Ref]:
        lines = self.git.text(
            "for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream)", "--", *patterns
        )
        return {name: Ref(*rest) for name, *rest in (line.split(" ") for line in lines.split("\n") if line)}

    def setting(self, key: str, *where: str) -> str | None:
        return self.git.maybe("config", *where, "--get", key)

    def set(self, key: str, value: str | None) -> bool:
        """Set or unset a key in this clone's configuration, and say whether that changed it."""
        if self.setting(key, "--local") == value:
            return False
        self.git.text("config", "--local", *(["--unset-all", key] if value is None else ["--replace-all", key, value]))
        return True
