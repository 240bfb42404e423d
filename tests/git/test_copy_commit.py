"""Copying a commit."""

import os

from add_git.git import rewrite
from add_git.git.repository import Repository
from add_git.git.snapshot import Tree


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


def test_a_copy_keeps_the_encoding_and_headers_that_git_does_not_know(repo):
    top, _, _ = repo.git("cat-file", "commit", "HEAD").stdout.partition("\n\n")
    raw = f"{top}\nencoding ISO-8859-1\nmergetag object 1\n type commit\n \n v1\nchange-id zz\n\ncafé\n"
    file = repo.write("../commit", raw.encode("latin-1"))
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-t", "commit", "-w", file).stdout.strip())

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
