"""What a seal commit holds, and whether it still stands. `verify` and `status` both go by this."""

import posixpath
import re
from typing import NamedTuple

from add_git.bundle import commit_sealed, layout
from add_git.bundle.commit_sealed import Check
from add_git.bundle.scope import holds
from add_git.source import file_kinds
from add_git.work.bundle import Bundle
from add_git.work.change import Version
from add_git.work.freshness import Freshness, compare_versions, without_shared
from add_git.work.view import BundleView

_PROBES = re.compile(r"tasks/[^/]+\.probes/")


class BlindSpot(NamedTuple):
    """A check whose file is not known, so that no seal can hold it."""

    line: int
    message: str
    names_a_file: bool


class CheckFiles(NamedTuple):
    paths: list[str]
    """From the repository's root."""
    blind_spots: list[BlindSpot]


def check_files(version: Version) -> CheckFiles:
    """Where the files that a task's checks name lie in this version."""
    paths: set[str] = set()
    blind_spots = []
    for check in commit_sealed.sealed_checks(version.node):
        found = _files_of(version, check)
        paths.update(found.paths)
        blind_spots += found.blind_spots
    return CheckFiles(sorted(paths), blind_spots)


def _files_of(version: Version, check: Check) -> CheckFiles:
    paths: list[str] = []
    blind_spots = []
    for name in commit_sealed.file_names(check.test):
        found = _in_known_folders(version, name)
        is_word_of_spaced_name = any(path.endswith(f" {name}") or f"{name} " in path for path in paths)
        if not found and not is_word_of_spaced_name and _should_be_a_file(version, check, name):
            found = _in_any_folder(version, name)
            if len(found) != 1:
                blind_spots.append(_not_located(check, name, found))
                continue
        paths += found

    lacks_a_file = any(spot.names_a_file for spot in blind_spots)
    if paths or lacks_a_file or not check.is_a_test:
        return CheckFiles(paths, blind_spots)
    # A test's title may have a slash in it, and so look like a script.
    paths = _tests_in_plan(version)
    if paths:
        return CheckFiles(paths, [])
    if not blind_spots:
        blind_spots.append(BlindSpot(check.line, f"{check.id} names no file", names_a_file=False))
    return CheckFiles(paths, blind_spots)


def _should_be_a_file(version: Version, check: Check, name: str) -> bool:
    if not check.runs(name):
        return False
    if file_kinds.is_source_file(name):
        return True
    bundle = version.bundle
    return "/" in name and not bundle.snapshot.is_folder(bundle.scope([name])[0].pattern)


def _not_located(check: Check, name: str, candidates: list[str]) -> BlindSpot:
    problem = "is not there"
    if candidates:
        problem = f"could be {' or '.join(candidates[:3])}"
    # With no suffix of source code, the name may be a package's, as in Go.
    return BlindSpot(check.line, f"{check.id} names {name}, which {problem}", file_kinds.is_source_file(name))


def _tests_in_plan(version: Version) -> list[str]:
    """For a check that gives only a test's name: the test files that PLAN's command runs."""
    paths = []
    for name in commit_sealed.file_names(commit_sealed.check_command(version.node)):
        if file_kinds.is_test_file(name):
            paths += _in_known_folders(version, name)
    return paths


def _in_known_folders(version: Version, name: str) -> list[str]:
    """A name starts beside the bundle, in a folder that PLAN enters, or where the scope has a file of that name."""
    bundle = version.bundle
    folders = ["", *commit_sealed.command_folders(version.node)]
    spellings = [posixpath.join(folder, name) for folder in folders]
    if file_kinds.is_test_file(name):
        spellings += [entry for entry in version.node.texts("scope") if entry.endswith(f"/{name}")]

    paths = []
    for entry in bundle.scope(spellings):
        if bundle.snapshot.entry(entry.pattern):
            paths.append(entry.pattern)
        elif "*" in name and file_kinds.is_test_file(name):
            paths += entry.among(sorted(bundle.snapshot.files(entry.folder)))
    return paths


def _in_any_folder(version: Version, name: str) -> list[str]:
    """The files whose paths end in the name. Those in the task's scope are preferred."""
    bundle = version.bundle
    paths = sorted(path for path in bundle.snapshot.files("") if f"/{path}".endswith(f"/{name}"))
    scope = bundle.scope(version.node.texts("scope"))
    return [path for path in paths if holds(scope, path)] or paths


def changed_parts(seal: Version, later: Version) -> list[str]:
    """The parts of the contract, and the files that its checks name, that differ from the seal's."""
    parts = commit_sealed.changed_terms(seal.node, later.node)
    own_path = seal.bundle.full(seal.node.path)
    for path in check_files(seal).paths:
        if path != own_path and seal.bundle.snapshot.blob(path) != later.bundle.snapshot.blob(path):
            parts.append(path)
    return parts


def work_since(commit: str, version: Version) -> Freshness:
    """How the task's scope differs from a commit's, apart from the notes that verifying it leaves in the bundle."""
    bundle = version.bundle
    difference = compare_versions(bundle.at(commit), bundle, version.node)
    return difference.without(_notes_among(bundle, difference.paths))


def _notes_among(bundle: Bundle, paths: list[str]) -> set[str]:
    """Lessons, ticked criteria, the project's CARD and probes are all written after the checks have run."""
    return {bundle.full(path) for path in bundle.own(paths) if layout.is_node(path) or _PROBES.match(path)}


def untested_work(view: BundleView, version: Version) -> list[str]:
    """EVIDENCE names the commit that was tested. These lines say how the scope differs from that commit's."""
    named = commit_sealed.tested_commit(version.node)
    if not named:
        return []
    tested = version.bundle.repo.commit(named)
    if not tested:
        return []
    [difference] = without_shared(view, [(version.node, work_since(tested, version))])
    return difference.lines()
