"""What each of many branches has that the trunk lacks. Git is asked about all of them at once."""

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
    """By tip."""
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
