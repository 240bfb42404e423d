"""Which lanes have landed, by a merge, a squash or a rebase."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from add_git.base.text import decode
from add_git.bundle import layout
from add_git.git import branches, history, landing, operation, repository
from add_git.git.branches import BranchWork, branch_work, commit_time
from add_git.git.history import Commit
from add_git.git.repository import Repository
from add_git.git.snapshot import Committed, Tree
from add_git.merge.bundle_merge import fix_up_merge
from add_git.merge.shared_prose import only_adds
from add_git.source.file_kinds import is_mergeable_text
from add_git.stores.project import Project
from add_git.work import config, resolver
from add_git.work.resolver import StoredItem
from add_git.work.store import DONE, OPEN
from add_git.work.trunk import Trunk

PULL_REQUEST_PREFIX = "land/"
_RECORDS = "refs/add-git/proposed"


def record_proposal(repo: Repository, branch: str, commit: str, lane_tips: Mapping[str, str]) -> None:
    """The branch of a pull request has only copies of the lanes' commits, and a forge may delete it.

    So each lane gets a record in this clone: a commit whose parents are what was pushed, and the lane's tip.
    """
    for lane, tip in lane_tips.items():
        parents = list(dict.fromkeys([commit, tip]))
        record = landing.commit_tree(repo.git, commit, parents, f"Propose {lane} as {branch}", signed=False)
        landing.set_ref(repo, f"{_RECORDS}/{branch}/{lane}", record)


def proposals_as(repo: Repository, branch: str) -> list[str]:
    """Commits that hold what this clone has pushed to that branch."""
    return [ref.commit for ref in repo.refs(f"{_RECORDS}/{branch}").values()]


def forget_proposals(repo: Repository, lane: str) -> None:
    for ref in repo.refs(f"{_RECORDS}/{PULL_REQUEST_PREFIX}*/{lane}"):
        landing.delete_ref(repo, ref)


class Landings:
    """How some lanes stand to the trunk: the local one, and the remote's as last fetched."""

    def __init__(self, project: Project, tips: Collection[str], main: Trunk | None = None) -> None:
        main = main or project.trunk
        self._repo = project.repo
        self._trunks = []
        if main.local:
            self._trunks.append(_TrunkTip(project, main.local, main.name, tips))
        if main.remote and main.remote != main.local:
            self._trunks.append(_TrunkTip(project, main.remote, main.remote_name, tips))

    def landed_on(self, branch: str, tip: str) -> str:
        """The trunk that has the lane's work, such as `main` or `origin/main`. It is empty if neither has."""
        for trunk in self._trunks:
            if trunk.has_work_of(branch, tip) or trunk.has_work_of_successor(branch, tip):
                return trunk.label
        for pushed, name in self._proposals(branch, tip):
            for trunk in self._trunks:
                if trunk.has_proposal(pushed) or trunk.has_amended_proposal(branch, pushed, name):
                    return trunk.label
        return ""

    def _proposals(self, branch: str, tip: str) -> Iterator[tuple[str, str]]:
        """Each commit that `land --pr` has pushed with this lane in it, and the branch that it went to."""
        for ref, record in self._records.items():
            if ref.endswith(f"/{branch}") and self._repo.holds(record, tip):
                pushed = landing.parents_of(self._repo, record)[0]
                yield pushed, ref.removeprefix(f"{_RECORDS}/").removesuffix(f"/{branch}")

    @cached_property
    def _records(self) -> dict[str, str]:
        return {name: ref.commit for name, ref in self._repo.refs(_RECORDS).items()}

    def is_done(self, branch: str) -> bool:
        """Whether either trunk has the lane's item as done."""
        return any(trunk.is_done(branch) for trunk in self._trunks)

    def work(self, tip: str) -> BranchWork:
        """What a lane has that the local trunk lacks, or the remote's if there is no local one."""
        return self._trunks[0].work[tip]

    def base(self, tip: str) -> str | None:
        """Where a lane parts from the trunk, if there is one."""
        if not self._trunks:
            return None
        return self.work(tip).base

    def own_commits(self, tip: str) -> set[str]:
        """Those that neither trunk has."""
        if not self._trunks:
            return {tip}
        return set.intersection(*(set(trunk.work[tip].commits) for trunk in self._trunks))


class _TrunkTip:
    def __init__(self, project: Project, commit: str, label: str, tips: Collection[str]) -> None:
        self.label = label
        self._snapshot = Committed(project.repo, commit)
        self._project = project.at(self._snapshot)
        self.work = branch_work(project.repo, tips, self._snapshot.tree)
        self._has_proposal: dict[str, bool] = {}

    def has_proposal(self, commit: str) -> bool:
        """All the lanes of one pull request ask this."""
        if commit not in self._has_proposal:
            work = branch_work(self._snapshot.repo, [commit], self._snapshot.tree)[commit]
            is_copied = bool(work.base and work.commits) and _SquashSearch(self._snapshot, work).finds_the_work()
            self._has_proposal[commit] = is_copied or not work.commits
        return self._has_proposal[commit]

    def has_amended_proposal(self, branch: str, pushed: str, name: str) -> bool:
        """Others have added commits to the pull request's branch. One of those may have taken this lane out again."""
        if not self._is_closed(branch):
            return False
        repo = self._snapshot.repo
        copies = [copy.commit for copy in repo.refs(f"refs/remotes/*/{name}").values()]
        return any(self.has_proposal(commit) for commit in copies if repo.holds(commit, pushed))

    def has_work_of(self, branch: str, tip: str) -> bool:
        work = self.work[tip]
        if not work.base:
            return False
        # The trunk also holds a lane that was only just opened.
        if not work.commits:
            return self._is_closed(branch) or self._has_merged_ticket(branch, tip)
        search = _SquashSearch(self._snapshot, work)
        may_have_it = search.trunk_has_changed_every_path() or self.is_done(branch)
        return may_have_it and search.finds_the_work()

    def has_work_of_successor(self, branch: str, tip: str) -> bool:
        """After a handover, someone else went on with the pushed branch, and that has landed."""
        if not self.work[tip].commits or not self._is_closed(branch):
            return False
        repo = self._snapshot.repo
        pushed = {ref.commit for ref in repo.refs(f"refs/remotes/*/{branch}").values()}
        successors = [commit for commit in pushed - {tip} if repo.holds(commit, tip)]
        self.work |= branch_work(repo, successors, self._snapshot.tree)
        return any(self.has_work_of(branch, commit) for commit in successors)

    def is_done(self, branch: str) -> bool:
        return any(found.item.state == DONE for found in self._items(branch))

    def _is_closed(self, branch: str) -> bool:
        """Done or dropped."""
        return any(found.item.state != OPEN for found in self._items(branch))

    def _has_merged_ticket(self, branch: str, tip: str) -> bool:
        """Tickets and cards do not say of themselves that they have landed."""
        if any(found.store.has_receipts for found in self._items(branch)):
            return False
        if any(merge.merged == tip and branch in merge.subject for merge in self._merges):
            return True
        return branches.committed_in_branch(self._snapshot.repo, branch, tip)

    def _items(self, branch: str) -> list[StoredItem]:
        return resolver.items_of_branch(self._project.present_stores, branch)

    @cached_property
    def _merges(self) -> list[repository.Merge]:
        return repository.merges_into(self._snapshot.repo, self._snapshot.tree)


class _SquashSearch:
    """Whether the trunk has a branch's work in commits of its own, as after a squash or a rebase.

    It looks for commits in a row on the trunk that together change just what the branch changes.
    """

    def __init__(self, trunk: Committed, work: BranchWork) -> None:
        assert work.base
        self._repo = trunk.repo
        self._trunk = trunk
        self._work = work
        self._base = Committed(trunk.repo, work.base)
        self._tip = Committed(trunk.repo, work.tip)
        self._bundle_roots = config.read(trunk).bundles
        self._compiled = {f"{root}/{name}" for root in self._bundle_roots for name in layout.COMPILED}
        self._paths = work.paths - self._compiled

    def trunk_has_changed_every_path(self) -> bool:
        """This starts no process, and rules out most branches."""
        return all(self._trunk.entry(path) != self._base.entry(path) for path in self._paths)

    def finds_the_work(self) -> bool:
        revisions = [self._trunk.tree, f"^{self._base.tree}"]
        commits = [each for each in history.log(self._repo, revisions, ".", first_parent=True) if each.parents]
        for row in self._rows(commits):
            before = Committed(self._repo, row[-1].parents[0])
            after = Committed(self._repo, row[0].id)
            touched = {path for commit in row for path in commit.edits} - self._compiled
            if self._makes_same_change(before, after, touched):
                return True
        return False

    def _rows(self, commits: Sequence[Commit]) -> Iterator[Sequence[Commit]]:
        """A squash is one commit, and a rebase has at most as many as the branch. The newest of each is first."""
        for start, newest in enumerate(commits):
            if self._paths.isdisjoint(newest.edits) or not self._was_made_after_the_tip(newest):
                continue
            longest = commits[start : start + len(self._work.commits)]
            for length in range(1, len(longest) + 1):
                yield longest[:length]

    def _was_made_after_the_tip(self, commit: Commit) -> bool:
        tip = self._work.commits[self._work.tip]
        time = commit_time(self._repo, commit.id)
        # The files cannot show whether an empty commit, or a change and its revert, came before the squash.
        repeats_a_tree = sum(each.tree == tip.tree for each in self._work.commits.values()) > 1
        if repeats_a_tree:
            return time > tip.time
        return time >= tip.time

    def _makes_same_change(self, before: Committed, after: Committed, touched: set[str]) -> bool:
        if any(before.entry(path) != after.entry(path) for path in touched - self._paths):
            return False
        if any(after.entry(path) != self._tip.entry(path) for path in self._paths - touched):
            return False
        unlike = [path for path in self._paths if after.entry(path) != self._tip.entry(path)]
        unlike += [path for path in self._work.paths & self._compiled if self._lacks_added_lines(path, after)]
        if not unlike:
            return True

        # The trunk had changed these files too.
        merged = operation.merged_tree(self._repo, before.tree, self._tip.tree)
        unlike = [path for path in unlike if after.entry(path) != merged.entry(path)]
        unlike = [path for path in unlike if not self._kept_both(path, before, after)]
        return not unlike or self._compiles_to(merged, after, unlike)

    def _lacks_added_lines(self, path: str, after: Committed) -> bool:
        """A compiled file differs after most merges, but it may hold a person's notes."""
        if not path.endswith(".md"):
            return False
        base, tip, new = (set((each.read(path) or b"").splitlines()) for each in (self._base, self._tip, after))
        return bool(tip - base - new)

    def _kept_both(self, path: str, before: Committed, after: Committed) -> bool:
        """Whether this is prose, and it gained the lines that the branch adds and no others."""
        if not is_mergeable_text(path) or path in self._compiled:
            return False
        base, tip, old, new = (decode(each.read(path) or b"") for each in (self._base, self._tip, before, after))
        gained_as_many = new.count("\n") - old.count("\n") == tip.count("\n") - base.count("\n")
        return gained_as_many and only_adds(base, tip) and only_adds(tip, new)

    def _compiles_to(self, merged: Tree, after: Committed, paths: Sequence[str]) -> bool:
        """A node may hold a compiled value, such as its count of open lessons."""
        folders = tuple(f"{root}/" for root in self._bundle_roots)
        if not all(path.startswith(folders) for path in paths):
            return False
        compiled = fix_up_merge(merged, (), set(self._bundle_roots)).tree
        return all(compiled.entry(path) == after.entry(path) for path in paths)
