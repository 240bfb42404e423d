"""Copying a commit, through pygit2 and through git's plumbing."""

import os

import pytest

from add_git.git import rewrite
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree


@pytest.fixture(autouse=True, params=["pygit2", "git"])
def backend(request, monkeypatch, tmp_path):
    if request.param == "git":
        monkeypatch.setenv("GIT_ALTERNATE_OBJECT_DIRECTORIES", str(tmp_path))


def copy_of_head(repo, parents=None):
    opened = Repository(str(repo.path))
    return rewrite.copy_commit(opened, repo.rev(), Tree(opened, repo.rev("HEAD^{tree}")), parents)


def test_a_copy_with_the_same_tree_is_the_same_commit(repo):
    people = {
        "GIT_AUTHOR_NAME": "Zoë O'Neil",
        "GIT_AUTHOR_DATE": "@1700000000 -0330",
        "GIT_COMMITTER_DATE": "@1700000100 +0545",
    }
    message = "\nSubject é\r\n\ngpgsig is only a word here  \n\n"
    repo.git("commit", "--allow-empty", "--cleanup=verbatim", "-m", message, env={**os.environ, **people})

    assert copy_of_head(repo) == repo.rev()


def test_a_copy_can_have_other_parents(repo):
    repo.commit()
    assert repo.git("rev-parse", f"{copy_of_head(repo, [])}^@").stdout == ""


def test_a_copy_of_a_signed_commit_is_signed(repo, tmp_path):
    # Git asks no more of a signing program than a signature and this status line.
    signature = "-----BEGIN PGP SIGNATURE-----\\n\\nsigned\\n-----END PGP SIGNATURE-----\\n"
    repo.script("../sign", f"cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '{signature}'")
    repo.git("config", "gpg.program", tmp_path / "sign")
    repo.git("commit", "--allow-empty", "-S", "-m", "work")

    assert "\ngpgsig " in repo.git("cat-file", "commit", copy_of_head(repo)).stdout
