"""Whether lefthook runs add-git, and the command that makes it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from add_git.errors import Failure
from add_git.frontmatter import pyyaml
from add_git.install.hooks_folder import HooksFolder, read_file

_STEMS = ("lefthook", ".lefthook", ".config/lefthook", "lefthook-local", ".lefthook-local", ".config/lefthook-local")
_SUFFIXES = (".yml", ".yaml", ".toml", ".json")
_HOOKS_WITH_INPUT = ("pre-push", "post-rewrite")


class Lefthook(NamedTuple):
    files: list[Path]
    reason: str = "lefthook generates it"

    def runs(self, hook: str) -> bool:
        """Say whether a command runs this hook, with its input if it has any."""
        for file in self.files:
            for command in _commands(_load(file)):
                is_ours = re.search(rf"add-git hook {hook}\b", str(command["run"])) is not None
                has_input = str(command.get("use_stdin")).lower() == "true"
                if is_ours and (has_input or hook not in _HOOKS_WITH_INPUT):
                    return True
        return False

    def advice(self, folder: HooksFolder, hook: str) -> str:
        file = folder.display_path(self.files[0])
        settings = f"run: add-git hook {hook}"
        if hook == "post-rewrite":
            settings = "run: 'add-git hook post-rewrite {1}', use_stdin: true"
        if hook == "pre-push":
            # Unless a command has files of its own, lefthook skips it when the checked-out branch has nothing to push.
            settings = f"run: 'add-git hook pre-push {{1}} {{files}}', files: echo {file}, use_stdin: true"
        return f"put this among the commands of {hook} in {file}: add-git: {{ {settings} }}"


def find(folder: HooksFolder) -> Lefthook | None:
    """Return None unless lefthook is configured and has written a hook."""
    files: list[Path] = []
    for stem in _STEMS:
        candidates = [Path(folder.repo.path(stem + suffix)) for suffix in _SUFFIXES]
        files += filter(Path.is_file, candidates)
    if files and any("lefthook" in read_file(script) for script in folder.path.glob("*")):
        return Lefthook(files)
    return None


def _load(file: Path) -> Any:
    """A file that cannot be read runs nothing, and lefthook itself says why."""
    # The commit hook of the pre-commit framework imports this module, and should not wait for a TOML parser.
    import tomllib

    try:
        if file.suffix == ".toml":
            return tomllib.loads(read_file(file))
        return pyyaml.load(read_file(file))
    except (Failure, tomllib.TOMLDecodeError):
        return None


def _commands(value: Any) -> Iterator[dict[str, Any]]:
    """Yield each command and each job, however deep its group lies."""
    if isinstance(value, dict):
        if "run" in value:
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _commands(member)
