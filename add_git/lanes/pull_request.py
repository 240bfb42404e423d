"""`land --pr`: the tested result as a branch that each merge button can take, and the text of its pull request."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from add_git.base import shell
from add_git.base.errors import Failure
from add_git.base.finding import ERROR
from add_git.base.text import count
from add_git.git import landing
from add_git.git.command import GitFailed
from add_git.lanes import forges, landed
from add_git.lanes.batch import Scratch, scratch_worktree
from add_git.lanes.forges import NoProgram, PullRequest
from add_git.lanes.landed import PULL_REQUEST_PREFIX, Landings
from add_git.lanes.queued import Queued
from add_git.lanes.request import decide
from add_git.lanes.trunk_move import TrunkMove
from add_git.verify import summary
from add_git.verify.ci import Job
from add_git.verify.markup import escaped
from add_git.verify.review import review_of
from add_git.verify.verify import verify
from add_git.work import remedies

# GitHub takes a body of 65,536 characters, and a title of 256.
_MAX_BODY_BYTES = 50_000
_MAX_TITLE_LENGTH = 200

# A forge finds "closes #1" even within code: GitLab in the body, and each of them in a squash's message.
_STARTS_A_REFERENCE = re.compile(
    r"""(?: (?<!&)\# | [!%] | \bgh- | /(?:issues|pulls|work_items)/ ) (?=\d)
    | &\#(?:36|38|126); (?=[\w"])   # GitLab reads $1, &1 and ~label after it has decoded them.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WORD_JOINER = "\u2060"


class Proposed(NamedTuple):
    tasks: Sequence[str] = ()
    branch: str = ""
    """It is empty if nothing was pushed."""
    link: str = ""
    """It is empty if no pull request was opened or updated."""


def push_branch(move: TrunkMove, lanes: Sequence[Queued]) -> PullRequest:
    """Push what the queue has put together on the remote's trunk."""
    start = move.main.remote
    assert start
    branch = _branch_name(move)
    with scratch_worktree(move, start) as scratch:
        commit = _without_merges(scratch, start, move.tip)
    body = _summary(move, branch, commit)
    theirs = move.fetch(branch)
    if theirs:
        _require_no_work_of_others(move, branch, theirs)

    move.listener.stage(f"pushing {branch} to {move.remote}")
    try:
        landing.push_over(move.repo, move.remote, branch, commit, theirs)
    except GitFailed as error:
        fix = f"correct that, then {move.request.again}"
        raise decide(f"the push of {branch} failed", fix, *error.details) from None
    landed.record_proposal(move.repo, branch, commit, {queued.lane.name: queued.lane.tip for queued in lanes})
    return PullRequest(branch, move.trunk.name, _title([queued.task for queued in lanes]), body)


def open_pull_request(move: TrunkMove, pull: PullRequest) -> str:
    """Returns its link, which is empty if there is no forge or no program to ask."""
    address = forges.address_of(landing.remote_url(move.repo, move.remote))
    if not address:
        move.listener.stage(f"no pull request was opened, since {move.remote} is a folder: merge {pull.head} there")
        return ""
    by_hand = f"open it at {forges.new_page(address, pull)}"
    try:
        return forges.open_or_update(address, pull)
    except NoProgram as failure:
        move.listener.stage(f"no pull request was opened, since {failure.message}: {by_hand}")
        return ""
    except Failure as failure:
        why = f"{pull.head} is pushed, but its pull request was not opened or updated: {failure.message}"
        fix = f"{failure.fix}, then {move.request.again}"
        raise decide(why, fix, *failure.details, f"or {by_hand}") from None


def _branch_name(move: TrunkMove) -> str:
    """Each clone has its own branch for `--all`, so that a second call updates the first one's pull request."""
    if move.request.task:
        return PULL_REQUEST_PREFIX + re.sub(r"\W+", "-", move.request.task).strip("-")
    clone = f"{move.repo.setting('user.email')} {move.repo.common_dir}"
    return f"{PULL_REQUEST_PREFIX}all-{hashlib.sha256(ascii(clone).encode()).hexdigest()[:8]}"


# The branch


def _without_merges(scratch: Scratch, start: str, tested: str) -> str:
    """The same files, by commits in one line.

    A forge's rebase drops merge commits, and with them all that add-git has resolved and compiled in them.
    """
    repo = scratch.repo
    tip = start
    for original, files in _steps(scratch, start, tested):
        parents = landing.parents_of(repo, original)
        tree = repo.objects.ref_target(f"{files}^{{tree}}")
        if parents == [tip] and tree == repo.objects.ref_target(f"{original}^{{tree}}"):
            tip = original
        elif len(parents) == 1 or tree != repo.objects.ref_target(f"{tip}^{{tree}}"):
            tip = landing.copy_commit(repo, original, files, tip, signed=scratch.settings.signs_commits)
    return tip


def _steps(scratch: Scratch, start: str, tested: str) -> Iterator[tuple[str, str]]:
    """Each commit of the queue and of its lanes, and a commit with the files that it is to have in the line."""
    repo = scratch.repo
    for step in landing.first_parent_line(repo, start, tested):
        onto, *merged = landing.parents_of(repo, step)
        if not merged:
            yield step, step
            continue
        for commit in landing.first_parent_line(repo, onto, merged[0])[:-1]:
            scratch.go_back(onto)
            if repo.holds(commit, onto):
                yield commit, commit
            # One that conflicts becomes part of a later one, since the lane as a whole has merged.
            elif not scratch.merge(commit, "A step of a lane"):
                yield commit, scratch.tip
        yield merged[0], step


def _require_no_work_of_others(move: TrunkMove, branch: str, theirs: str) -> None:
    ours = landed.proposals_as(move.repo, branch)
    lost = landing.commits_without_a_copy(move.repo, theirs, move.tip, ours)
    if not lost or Landings(move.project, [theirs]).landed_on(branch, theirs):
        return
    why = f"{move.remote}/{branch} has commits that this clone did not push"
    fix = remedies.steps("git cherry-pick each in the lane that it belongs to", move.request.again)
    delete = shell.join(["git", "push", move.remote, "--delete", branch])
    raise decide(why, fix, *lost, f"to go on without them, or without a merge, which cannot be picked: {delete}")


# The text


def _summary(move: TrunkMove, branch: str, commit: str) -> str:
    """The queue has judged one lane at a time, and the forge's check will judge them as one change."""
    project = move.project.at_commit(commit)
    verdict, verification = verify(project, Job(), move.main.remote_name, branch=branch)
    assert verification
    if not verdict.ok:
        move.listener.verified(verdict)
        fix = f"fix that in its lane, or propose one lane at a time, then {move.request.again}"
        stop = decide("the pull request would not verify", fix)
        stop.findings = verdict.of(ERROR)
        raise stop
    text = summary.render(verdict, review_of(verification), max_bytes=_MAX_BODY_BYTES)
    return _STARTS_A_REFERENCE.sub(rf"\g<0>{_WORD_JOINER}", text)


def _title(tasks: Sequence[str]) -> str:
    """A title has no way to escape text, so it names the tasks only if their names are plain."""
    title = f"Land {', '.join(tasks)}"
    is_plain = title == escaped(title) and not _STARTS_A_REFERENCE.search(title)
    if is_plain and len(title) <= _MAX_TITLE_LENGTH:
        return title
    return f"Land {count(len(tasks), 'task')}"
