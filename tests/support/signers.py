"""A team whose trunk lists signers, and their keys."""

import shutil

import pytest

from support.policy import PERSON

TASK = ".add/tasks/price.md"
AUTHORITIES = {"ann": "human", "bob": "plan"}


def key_of(repo, name):
    """The path of a private key. It lies in the git folder, so that a copy of the repository has it too."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    path = repo.path / ".git" / f"{name}-key"
    if not path.exists():
        repo.sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", path)
    return str(path)


def public_key(repo, name):
    return repo.read(f"{key_of(repo, name)}.pub").strip()


def entry(repo, name, authority):
    return f'  - {{ name: {name}, authority: {authority}, key: "{public_key(repo, name)}" }}\n'


def as_ann(repo):
    return (*PERSON, "--key", key_of(repo, "ann"))


def list_signers(repo):
    """Land the signers and the open task `price`, whose floor is human."""
    entries = [entry(repo, name, authority) for name, authority in AUTHORITIES.items()]
    repo.write(".add-git.yaml", "signers:\n" + "".join(entries))
    repo.task("price", sensitivity="security")
    repo.land()


def reach_main(repo):
    """Commit what is there, and move main up to it."""
    repo.commit(hooks=False)
    repo.git("branch", "-f", "main", "HEAD")


def stamp_line(repo, act, path=TASK):
    """The last stamp of that act, as it is written."""
    return [line for line in repo.read(path).splitlines(keepends=True) if f"act: {act}," in line][-1]


def append_line(repo, line, path=TASK):
    head, _, body = repo.read(path).partition("\n---\n")
    repo.write(path, f"{head.replace('verified: []', 'verified:')}\n{line}---\n{body}")
