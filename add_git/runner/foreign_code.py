"""Refusing a command that would test another worktree's code, for which a receipt here must not speak."""

import os
from collections.abc import Iterator, Sequence

from add_git import shell
from add_git.errors import Refusal
from add_git.git.snapshot import SYMLINK
from add_git.git.uncommitted import WorkingTree
from add_git.runner import node_paths, python_paths
from add_git.runner.launch import Launch
from add_git.runner.other_worktrees import Lead, OtherWorktrees
from add_git.text import capped
from add_git.work import remedies


def require_none(tree: WorkingTree, command: Sequence[str], cwd: str, again: str) -> None:
    """`again` is the command line that was refused."""
    repo = tree.repo
    others = OtherWorktrees(repo)
    if not others.exist:
        return
    launch = Launch(command, cwd)
    ignored = [repo.path(path) for path in tree.ignored_entries()]
    links = [repo.path(path) for path, entry in tree.files("").items() if entry.mode == SYMLINK]
    leads = [
        *python_paths.leads(launch, others),
        *node_paths.leads(launch, others, [*ignored, *links]),
        *_links([*ignored, *links], others),
    ]
    if leads:
        causes = dict.fromkeys(f"{lead.cause} leads to {lead.foreign.path}" for lead in leads)
        message = f"the command would test the code of another worktree, not that of {repo.root}"
        raise Refusal(message, _cure(leads, launch, again), *capped(list(causes)))


def _links(paths: Sequence[str], others: OtherWorktrees) -> Iterator[Lead]:
    for link in filter(os.path.islink, paths):
        foreign = others.code_at(link)
        if not foreign or os.path.basename(link) == "node_modules":
            continue
        cure = shell.join(["ln", "-sfn", foreign.ours, link])
        # A link that stands in for this worktree's own copy cannot be pointed at itself.
        if foreign.ours == os.path.normpath(link):
            restore = shell.join(["git", "-C", others.repo.root, "restore", "--", link])
            cure = f"rm {shell.quote(link)} && {restore}"
        yield Lead(f"the link {link}", foreign, cure=cure)


def _cure(leads: Sequence[Lead], launch: Launch, again: str) -> str:
    steps = list(dict.fromkeys(lead.cure for lead in leads if lead.cure))
    assignments = []
    for variable in ("PYTHONPATH", "NODE_PATH"):
        ours = [lead.foreign.ours for lead in leads if lead.variable == variable]
        if not ours:
            continue
        folders = dict.fromkeys([*ours, *launch.search_path(variable)])
        assignment = f"{variable}={shell.quote(os.pathsep.join(folders))}"
        if variable in launch.assigned:
            steps.append(f"where the command or its script sets {variable}, write {assignment}")
        else:
            assignments.append(assignment)
    return remedies.steps(*steps, remedies.with_variables(assignments, again))
