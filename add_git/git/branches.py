"""What each of many branches has that the trunk lacks, and which of them have been merged."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from add_git.git.repository import Repository


class BranchTip(NamedTuple):
    name: str
    """Without its remote, such as `task/price`."""
    remote: str
    """It is empty for a local branch."""
    commit: str
    author: str
    day: str
    """When its newest commit was made."""

    @property
    def label(self) -> str:
        if self.remote:
            return f"{self.remote}/{self.name}"
        return self.name


class Dated(NamedTuple):
    tree: str
    time: int
    """When it was committed."""
    parents: list[str]


class BranchWork(NamedTuple):
    tip: str
    commits: dict[str, Dated]
    """Those that the trunk lacks."""
    base: str | None
    """Where it parts from the trunk. None if they share no commit."""
    paths: set[str]
    """What differs between the base and the tip."""


def branch_tips(repo: Repository, prefixes: Collection[str]) -> list[BranchTip]:
    """The branches whose names start with one of the prefixes: the local ones, and the remotes' as last fetched."""
    if not prefixes:
        return []
    patterns = [pattern for prefix in prefixes for pattern in (f"refs/heads/{prefix}", f"refs/remotes/*/{prefix}**")]
    fields = "%(refname) %(objectname) %(committerdate:short) %(authorname)"
    listing = repo.git.text("for-each-ref", f"--format={fields}", "--", *patterns)
    tips = []
    for line in filter(None, listing.split("\n")):
        ref, commit, day, author = line.split(" ", 3)
        if ref.startswith("refs/heads/"):
            tips.append(BranchTip(ref.removeprefix("refs/heads/"), "", commit, author, day))
        else:
            remote, _, name = ref.removeprefix("refs/remotes/").partition("/")
            tips.append(BranchTip(name, remote, commit, author, day))
    return tips


def branch_work(repo: Repository, tips: Collection[str], trunk: str) -> dict[str, BranchWork]:
    """By tip. Git is asked about all of them at once."""
    if not tips:
        return {}
    graph = _dated(repo, *tips, f"^{trunk}")
    commits = {tip: _reached_from(tip, graph) for tip in tips}
    bases = {tip: _base(repo, tip, commits[tip], trunk) for tip in tips}
    paths = _changed_paths(repo, {tip: base for tip, base in bases.items() if base and base != tip})
    return {tip: BranchWork(tip, commits[tip], bases[tip], paths.get(tip, set())) for tip in tips}


def commit_time(repo: Repository, commit: str) -> int:
    [text] = repo.objects.read([commit])
    committer = text.partition(b"\ncommitter ")[2].partition(b"\n")[0]
    return int(committer.split()[-2])


def merged_into(repo: Repository, commit: str, prefix: str) -> set[str]:
    """The merged branches whose names start with a prefix such as `agb/`. A squash leaves no sign of one."""
    return _named_by_merges(repo, commit, prefix) | _held_with_commits(repo, commit, prefix)


def committed_in_branch(repo: Repository, branch: str, tip: str) -> bool:
    """Whether the local branch got its tip by a commit, or by a rebase of one, and not by being cut there."""
    if repo.objects.ref_target(f"refs/heads/{branch}") != tip:
        return False
    reflog = repo.git.text("reflog", "show", "--format=%gs", f"refs/heads/{branch}", "--")
    return re.match(r"(rebase .*\n)*commit", reflog) is not None


def has_ever_held(repo: Repository, branch: str, commit: str) -> bool:
    """Whether the local branch holds the commit, or did before a rebase, an amend or a reset."""
    ref = f"refs/heads/{branch}"
    left_out = "".join(f"^{tip}\n" for tip in [ref, *_earlier_tips(repo, ref)])
    return not repo.git.text("rev-list", "--max-count=1", commit, "--stdin", stdin=left_out)


def forced_off(repo: Repository, ref: str) -> set[str]:
    """The commits that a ref once held and holds no longer, as far back as its reflog goes."""
    return set(_dated(repo, *_earlier_tips(repo, ref), f"^{ref}"))


def described(repo: Repository, tip: str, base: str) -> dict[str, str]:
    """A line for each commit that `tip` has and `base` lacks, by its id. None comes after its parent."""
    options = ("--topo-order", "--no-commit-header", "--format=%H %h %an: %s")
    listing = repo.git.text("rev-list", *options, tip, f"^{base}", "--")
    return dict(line.split(" ", 1) for line in listing.split("\n") if line)


def _earlier_tips(repo: Repository, ref: str) -> list[str]:
    tips = repo.git.text("reflog", "show", "--no-show-signature", "--format=%H", ref, "--").split()
    # `git clone` writes no entry for a remote's branch, so its first tip is only the old value of the oldest entry.
    _, first = repo.git.call("rev-parse", "--quiet", "--verify", f"{ref}@{{{len(tips)}}}", allow=[1, 128])
    return tips + first.decode().split()


def _dated(repo: Repository, *revisions: str) -> dict[str, Dated]:
    options = ("--no-commit-header", "--format=%H %T %ct %P", "--stdin")
    listing = repo.git.text("rev-list", *options, stdin="".join(f"{revision}\n" for revision in revisions))
    graph = {}
    for line in listing.splitlines():
        commit, tree, time, *parents = line.split()
        graph[commit] = Dated(tree, int(time), parents)
    return graph


def _reached_from(tip: str, graph: Mapping[str, Dated]) -> dict[str, Dated]:
    reached: dict[str, Dated] = {}
    pending = [tip]
    while pending:
        commit = pending.pop()
        if commit in graph and commit not in reached:
            reached[commit] = graph[commit]
            pending += graph[commit].parents
    return reached


def _base(repo: Repository, tip: str, commits: Mapping[str, Dated], trunk: str) -> str | None:
    if not commits:
        return tip
    in_trunk = {parent for commit in commits.values() for parent in commit.parents if parent not in commits}
    if len(in_trunk) == 1:
        return in_trunk.pop()
    return repo.merge_base(trunk, tip)


def _changed_paths(repo: Repository, bases: Mapping[str, str]) -> dict[str, set[str]]:
    if not bases:
        return {}
    options = ("--stdin", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
    pairs = "".join(f"{tip} {base}\n" for tip, base in bases.items())
    # Git names a tip, and then gives a line of modes and ids, and a path, for each file.
    records = iter(repo.git.records("diff-tree", *options, stdin=pairs))
    by_tip: dict[str, set[str]] = {}
    paths: set[str] = set()
    for record in records:
        if record.startswith(":"):
            paths.add(next(records))
        else:
            paths = by_tip.setdefault(record, set())
    return by_tip


def _named_by_merges(repo: Repository, commit: str, prefix: str) -> set[str]:
    branch_name = re.compile(rf"\b{re.escape(prefix)}[\w.-]*\w")
    subjects = repo.git.text("log", "--first-parent", "--merges", "--format=%s", commit, "--")
    names = set()
    for subject in subjects.split("\n"):
        source = subject.partition(" into ")[0]
        named = branch_name.search(source)
        if named:
            names.add(named[0])
    return names


def _held_with_commits(repo: Repository, commit: str, prefix: str) -> set[str]:
    """The commit also holds a branch that was only just cut, so the reflog must show some work."""
    refs = repo.git.text("for-each-ref", f"--merged={commit}", "--format=%(refname)", f"refs/heads/{prefix}")
    names = set()
    for ref in refs.split():
        reflog = repo.git.text("reflog", "show", "--format=%gs", ref, "--")
        if re.search(r"^commit", reflog, re.MULTILINE):
            names.add(ref.removeprefix("refs/heads/"))
    return names
