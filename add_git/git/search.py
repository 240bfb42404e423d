"""Finding the files of a commit that hold some text, without reading them here."""

from collections.abc import Collection

from add_git.git.repository import Repository

# More threads finish no sooner on small files, and cost more CPU time.
_GREP = ("grep", "-z", "--files-with-matches", "--fixed-strings", "--text", "--full-name", "--threads=1")


def files_with(repo: Repository, commit: str, folder: str, texts: Collection[str]) -> list[str]:
    """The files below the folder that hold any of the texts. No text may have a line break."""
    if not texts:
        return []
    lines = "".join(f"{text}\n" for text in texts)
    found = repo.git.records(*_GREP, "-f", "-", commit, "--", folder, stdin=lines, allow=[1])
    return [name.removeprefix(f"{commit}:") for name in found]
