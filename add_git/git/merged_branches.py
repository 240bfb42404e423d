"""Which branches have been merged into a commit."""

import re

from add_git.git.repository import Repository


def merged_into(repo: Repository, commit: str, prefix: str) -> set[str]:
    """The merged branches whose names start with a prefix such as `agb/`. A squash leaves no sign of one."""
    return _named_by_merges(repo, commit, prefix) | _held_with_commits(repo, commit, prefix)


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


def committed_in_branch(repo: Repository, branch: str, tip: str) -> bool:
    """Whether the local branch got its tip by a commit, or by a rebase of one, and not by being cut there."""
    if repo.objects.ref_target(f"refs/heads/{branch}") != tip:
        return False
    reflog = repo.git.text("reflog", "show", "--format=%gs", f"refs/heads/{branch}", "--")
    return re.match(r"(rebase .*\n)*commit", reflog) is not None


def has_ever_held(repo: Repository, branch: str, commit: str) -> bool:
    """Whether the local branch holds the commit, or did before a rebase, an amend or a reset."""
    ref = f"refs/heads/{branch}"
    earlier_tips = repo.git.text("reflog", "show", "--no-show-signature", "--format=%H", ref, "--").split()
    left_out = "".join(f"^{tip}\n" for tip in [ref, *earlier_tips])
    return not repo.git.text("rev-list", "--max-count=1", commit, "--stdin", stdin=left_out)
