"""A repository: its object store, its refs and its configuration."""

import os
import re
import subprocess
import weakref
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import IO, NamedTuple

from add_git.base import disk
from add_git.base.errors import Failure
from add_git.base.text import encode, joined_lines
from add_git.git.command import Git, GitFailed, nul_joined
from add_git.git.listing import Entry

# So many requests fit in the smallest pipe, so neither process waits for the other to read.
_BATCH = 50
_REPAIR = "git fsck, then git fetch --refetch"

UNSHALLOW = "git fetch --unshallow (on GitHub, check out with fetch-depth: 0; on GitLab, set GIT_DEPTH: 0)"

# More threads finish no sooner on small files, and cost more CPU time.
_GREP = ("grep", "-z", "--files-with-matches", "--fixed-strings", "--text", "--full-name", "--threads=1")


class Ref(NamedTuple):
    commit: str
    points_to: str
    upstream: str


class Distance(NamedTuple):
    behind: int
    ahead: int


class Merge(NamedTuple):
    merged: str
    """Its last parent."""
    subject: str


class Committer(NamedTuple):
    commit: str
    name: str
    author: str
    """A rebase or a host's squash changes the committer, and keeps the author."""


class Objects:
    """The object store, read through `git cat-file`, which knows every kind of repository."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None
        self.tree = lru_cache(64)(self._read_tree)
        # One command often lists the bundle of one commit several times. Callers must not change the answer.
        self.files = lru_cache(4)(self._list_files)

    def read(self, ids: Sequence[str]) -> list[bytes]:
        return list(self.each(ids))

    def each(self, ids: Sequence[str], names: Sequence[str] = ()) -> Iterator[bytes]:
        """`names` are the blobs' paths, for messages."""
        labels = ids
        if names:
            labels = [f"{name} ({blob})" for name, blob in zip(names, ids, strict=True)]
        for start in range(0, len(ids), _BATCH):
            batch = slice(start, start + _BATCH)
            answers = self._ask(*(f"contents {blob}" for blob in ids[batch]))
            # All the answers are read before one is given out, since the caller may ask for another object meanwhile.
            yield from [self._read_answer(answers, label)[1] for label in labels[batch]]

    def _read_tree(self, name: str) -> dict[bytes, tuple[bytes, bytes]]:
        """The mode and the raw id of each entry of a tree, or of a commit's tree, by the entry's name.

        Every commit's hook comes here. It can afford neither pygit2's import nor a `git ls-tree` for each folder.
        """
        answers = self._ask(f"contents {name}^{{tree}}")
        tree_id, data = self._read_answer(answers, name)
        # An entry is a mode, a space, a name, a NUL and an id as bytes, two hex digits to the byte.
        id_bytes = len(tree_id) // 2
        rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % id_bytes, data)
        return {entry_name: (mode, raw_id) for mode, entry_name, raw_id in rows}

    def _list_files(self, tree: str, folders: tuple[str, ...]) -> dict[str, Entry]:
        entries = {}
        for record in self._git.records("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders):
            about, _, path = record.partition("\t")
            mode, _, object_id = about.split(" ")
            entries[path] = Entry(mode, object_id)
        return entries

    def find(self, revision: str, path: str) -> str | None:
        """The id of what a revision holds at a path. None also if there is no such revision."""
        answers = self._ask(f"info {revision}:{path}")
        first = answers.readline()
        if not first:
            self._git.need_supported_version()
            raise Failure(f"git cannot read {revision}", _REPAIR)
        if not first.startswith(encode(f"{revision}:")):
            return first.split()[0].decode()
        # Git repeats a name that it cannot find, line breaks and all.
        for _line in range(path.count("\n")):
            answers.readline()
        return None

    def ref_target(self, ref: str) -> str | None:
        """The id that HEAD or a full ref name has at this moment."""
        answer = self._ask(f"info {ref}").readline()
        if not answer:
            self._git.need_supported_version()
            raise Failure(f"git cannot read {ref}", _REPAIR)
        name, kind, *_ = answer.split()
        if kind == b"missing":
            return None
        return name.decode()

    def _ask(self, *commands: str) -> IO[bytes]:
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch-command", "-z")
            weakref.finalize(self, self._process.communicate)
        assert self._process.stdin and self._process.stdout
        # If git has ended, the caller finds no answer and says why.
        with suppress(BrokenPipeError):
            self._process.stdin.write(encode(nul_joined(commands)))
            self._process.stdin.flush()
        return self._process.stdout

    def _read_answer(self, answers: IO[bytes], name: str) -> tuple[bytes, bytes]:
        """An object's id and its contents. Git answers with a line of id, type and size, the contents and a newline."""
        header = answers.readline().split()
        if len(header) == 3:
            object_id, _, size = header
            if int(size) > disk.MAX_BYTES:
                self._stop()
                raise disk.too_large(name)
            data = answers.read(int(size))
            if answers.read(1) == b"\n":
                return object_id, data
        self._stop()
        if not header:
            self._git.need_supported_version()
        raise Failure(f"the object {name} is missing or damaged", _REPAIR)

    def _stop(self) -> None:
        """What git has still to say belongs to a request that failed, so the next one needs a new process."""
        if self._process:
            self._process.kill()
        self._process = None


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
        self._has_throwaway_objects = False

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

    @cached_property
    def is_writable(self) -> bool:
        """Whether git's own folders are. Codex's sandbox lets a command write only the worktree's files."""
        return all(disk.is_writable(folder) for folder in {self.git_dir, self.common_dir})

    def require_writable(self) -> None:
        """A command that makes a commit, a branch or a worktree asks this before it runs or writes anything."""
        if not self.is_writable:
            why = f"this command has to write to {self.common_dir}, which is read-only here, as it is in a sandbox"
            raise Failure(why, "allow it to write there; in Codex, ask for approval to run it outside the sandbox")

    def allow_throwaway_objects(self) -> None:
        """If the repository is read-only, have git keep new objects in a temporary folder until this process ends."""
        if self.is_writable or self._has_throwaway_objects:
            return
        # A hook does not pay for these imports.
        import shutil
        import tempfile

        folder = tempfile.mkdtemp(prefix="add-git-objects-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        disk.write(os.path.join(folder, "info", "alternates"), self.git_path("objects"))
        self.git = self.git.with_env(GIT_OBJECT_DIRECTORY=folder)
        self.objects = Objects(self.git)
        self._has_throwaway_objects = True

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


# Questions about commits and remotes.


def commits_after(repo: Repository, base: str, tips: Sequence[str]) -> list[str]:
    """The commits that the tips hold and the base does not."""
    return repo.git.text("rev-list", *tips, f"^{base}").split()


def subjects_after(repo: Repository, base: str, tip: str) -> list[str]:
    """Of the commits that the tip holds and the base does not, newest first."""
    return repo.git.records("log", "-z", "--no-show-signature", "--format=%s", tip, f"^{base}", "--")


def remote_names(repo: Repository) -> list[str]:
    return repo.git.text("remote").split()


def distance(repo: Repository, trunk: str, tip: str) -> Distance:
    behind, ahead = repo.git.text("rev-list", "--left-right", "--count", f"{trunk}...{tip}").split()
    return Distance(int(behind), int(ahead))


def merges_into(repo: Repository, tip: str) -> list[Merge]:
    """The merge commits along a branch's own line of history."""
    merges = []
    for record in repo.git.records("log", "-z", "--first-parent", "--merges", "--format=%P%x09%s", tip, "--"):
        parents, _, subject = record.partition("\t")
        merges.append(Merge(parents.split()[-1], subject))
    return merges


def committers(repo: Repository, commits: Collection[str]) -> dict[str, Committer]:
    """By full commit id. The names are the commit's own, since a change can edit `.mailmap`."""
    if not commits:
        return {}
    options = ("--no-walk", "--stdin", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%cn%n%an")
    records = repo.git.records("log", *options, stdin=joined_lines(commits))
    found = [Committer(*record.split("\n", 2)) for record in records]
    return {each.commit: each for each in found}


def files_with(repo: Repository, commit: str, folder: str, texts: Collection[str]) -> list[str]:
    """The files below the folder that hold any of the texts. No text may have a line break."""
    if not texts:
        return []
    lines = joined_lines(texts)
    found = repo.git.records(*_GREP, "-f", "-", commit, "--", folder, stdin=lines, allow=[1])
    return [name.removeprefix(f"{commit}:") for name in found]
