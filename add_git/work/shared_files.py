"""The files that every task may change, such as a changelog: `shared` in the settings."""

from collections.abc import Iterable, Sequence

from add_git.bundle.glob_cover import is_covered
from add_git.bundle.globs import Glob
from add_git.bundle.node import Node
from add_git.bundle.scope import Paths, ScopeEntry, holds
from add_git.code.file_kinds import is_changelog, is_lock_file
from add_git.load import config
from add_git.load.config import Config
from add_git.work.floor import sensitive_paths
from add_git.work.scope_digest import Freshness
from add_git.work.view import BundleView


class SharedFiles:
    """A sensitive path is never shared."""

    def __init__(self, settings: Config, sensitive: Sequence[Paths] = ()) -> None:
        self.entries = [ScopeEntry(entry) for entry in settings.shared]
        self.sensitive = sensitive

    def holds(self, path: str) -> bool:
        return holds(self.entries, path) and not holds(self.sensitive, path)

    def holds_all_of(self, glob: Glob) -> bool:
        if not self.entries or not is_covered(glob, _globs(self.entries)):
            return False
        return not any(glob.witness(sensitive) for sensitive in _globs(self.sensitive))


def _globs(entries: Iterable[Paths]) -> list[Glob]:
    """A plain entry may name a file or a folder."""
    return [glob for entry in entries for glob in entry.globs(lambda path: None)]


def shared_files(view: BundleView) -> SharedFiles:
    """The target's setting holds, so that no change can share a file for itself."""
    settings = config.read(view.target.snapshot)
    if not settings.shared:
        return SharedFiles(settings)
    return SharedFiles(settings, [*sensitive_paths(view.bundle), *sensitive_paths(view.target)])


def without_shared(view: BundleView, differences: Iterable[tuple[Node, Freshness]]) -> list[Freshness]:
    """Each task's difference, less the shared files. One that is under the task's rails still counts."""
    pairs = list(differences)
    if all(difference.is_fresh for _, difference in pairs):
        return [difference for _, difference in pairs]
    shared = shared_files(view)
    results = []
    for task, difference in pairs:
        rails = view.bundle.scope(task.texts("rails"))
        left_out = [path for path in difference.paths if shared.holds(path) and not holds(rails, path)]
        results.append(difference.without(left_out))
    return results


def with_suggestion(fix: str, path: str) -> str:
    """A changelog or a lock file is in most changes, so sharing it is the lasting cure."""
    if not is_changelog(path) and not is_lock_file(path):
        return fix
    return f"{fix}; or land `shared: [{path}]` in {config.FILE}, if every task may change it"
