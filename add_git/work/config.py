"""The settings of `.add-git.yaml`, and their defaults."""

from fnmatch import fnmatchcase
from functools import cache
from itertools import chain
from typing import NamedTuple

from add_git.base.errors import Failure
from add_git.bundle.globs import Glob
from add_git.bundle.layout import INDEX, OLD_STATE
from add_git.bundle.scope import within
from add_git.git.snapshot import Snapshot

FILE = ".add-git.yaml"
STORE_SIGNS = {"adlc": [".adlc"], "agb": ["plan.json"], "ade": ["ade.toml", ".ade"]}
"""The paths that show that a repository may have each ticket store."""

_USUAL_PATHS = [FILE, *chain(*STORE_SIGNS.values()), f".add/{OLD_STATE}", f".add/{INDEX}"]


class Waiver(NamedTuple):
    code: str
    path: str
    """A file, or a glob."""
    reason: str

    def names(self, path: str) -> bool:
        return path == self.path or _glob(self.path).matches(path)


class ListedSigner(NamedTuple):
    name: str
    authority: str
    """The most that this key may claim."""
    key: str
    """An SSH public key. It is empty if the entry is malformed."""


@cache
def _glob(pattern: str) -> Glob:
    return Glob(pattern)


class Config(NamedTuple):
    """The manual's table of settings is written from these fields and their texts."""

    bundles: tuple[str, ...] = (".add",)
    """The folders that hold tasks. Run `add-git install` again after adding one."""
    trunk: str = ""
    """By default the remote's default branch, or else `main`, `master`, `trunk` or `develop`."""
    compiled: str = "always"
    """With `trunk`, only the trunk rewrites the compiled files."""
    draft_branches: tuple[str, ...] = ("wip/*", "draft/*")
    """Only a conformance error blocks a push to one of these."""
    ignore: tuple[str, ...] = ()
    """Markdown in `.add/` that add-git should not read."""
    policy: str = "advisory"
    """With `required`, more findings block a merge."""
    shared: tuple[str, ...] = ()
    """Files, folders or globs that every task may change."""
    # Each entry has its line.
    critical_tests: tuple[tuple[str, int], ...] = ()
    """The test files to select, in place of all, when no test reaches a changed file."""
    severity: tuple[tuple[str, str], ...] = ()
    """For a finding's code: `error`, `warn`, `info` or `off`."""
    waivers: tuple[Waiver, ...] = ()
    """Each has a `code`, a `path` or glob, and a `reason`. That finding becomes an info there."""
    signers: tuple[ListedSigner, ...] = ()
    """Each has a `name`, an `authority` and a public SSH `key`."""
    problems: tuple[Failure, ...] = ()
    """What could not be read. The rest still holds, so that a change can correct a broken file in its base."""

    def checked(self) -> "Config":
        if self.problems:
            first, *more = self.problems
            raise Failure(first.message, first.fix, *(problem.message for problem in more))
        return self

    @property
    def is_required(self) -> bool:
        return self.policy == "required"

    @property
    def record_paths(self) -> list[str]:
        """Where tasks, receipts and tickets are kept."""
        return [*self.bundles, *chain(*STORE_SIGNS.values())]

    def is_record(self, path: str) -> bool:
        return any(within(path, record) for record in self.record_paths)

    def compiles(self, *, on_trunk: bool) -> bool:
        return on_trunk or self.compiled == "always"

    def is_draft(self, branch: str) -> bool:
        return any(fnmatchcase(branch, pattern) for pattern in self.draft_branches)

    def waiver(self, code: str, path: str) -> Waiver | None:
        for waiver in self.waivers:
            if waiver.code == code and waiver.names(path):
                return waiver
        return None


def read(snapshot: Snapshot) -> Config:
    # Listing the working tree costs a git process, so the usual paths are listed together.
    snapshot.prepare_to_probe(_USUAL_PATHS)
    data = snapshot.read(FILE)
    if data is None:
        return Config()
    return _parsed(data)


@cache
def _parsed(data: bytes) -> Config:
    """The base, the tip and the trunk mostly have the same file."""
    # PyYAML is slow to import, and a hook should pay for it only where there is a file.
    from add_git.work import config_yaml

    settings, problems = config_yaml.parse(FILE, data)
    waivers = tuple(Waiver(*fields) for fields in settings.pop("waivers", []))
    signers = tuple(ListedSigner(*fields) for fields in settings.pop("signers", []))
    return Config(**settings, waivers=waivers, signers=signers, problems=tuple(problems))
