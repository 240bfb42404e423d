"""What a change does to the files that say how changes are judged."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from add_git.bundle import layout
from add_git.git.snapshot import Snapshot
from add_git.load import config
from add_git.load.bundle import Bundle
from add_git.load.change import Change
from add_git.load.config import Waiver
from add_git.text import decode, plain

# GitLab and Azure include a job from a YAML file of any name.
_MAY_HOLD_A_JOB = re.compile(r"\.ya?ml$|(^|/)Jenkinsfile[^/]*$|^(\.?ci|\.github|\.gitlab|\.circleci|\.buildkite)/")
_NAMES_ADD_GIT = re.compile(r"\badd[-_]git\b")


class JudgeEdit(NamedTuple):
    path: str
    what: str
    before: list[str]
    after: list[str]


def of_settings(base: Snapshot, tip: Snapshot, paths: set[str]) -> Iterator[JudgeEdit]:
    if config.FILE not in paths:
        return
    edit = _edit_of_file(base, tip, config.FILE, "the settings")
    if edit.before != edit.after:
        yield edit


def new_waivers(base: Snapshot, tip: Snapshot) -> list[Waiver]:
    known = {(waiver.code, waiver.path) for waiver in config.read(base).waivers}
    return [waiver for waiver in config.read(tip).waivers if (waiver.code, waiver.path) not in known]


def of_sensitive_paths(change: Change) -> Iterator[JudgeEdit]:
    if not change.base or layout.INDEX not in change.touched:
        return
    before = _sensitive_paths(change.base)
    after = _sensitive_paths(change.tip)
    if before != after:
        yield JudgeEdit(change.tip.full(layout.INDEX), "the sensitive paths", before, after)


def _sensitive_paths(bundle: Bundle) -> list[str]:
    index = bundle.node(layout.INDEX)
    if index is None:
        return []
    return sorted(index.texts("sensitive_paths"))


def of_ci_jobs(base: Snapshot, tip: Snapshot, paths: set[str]) -> Iterator[JudgeEdit]:
    """The jobs that name add-git in either version, so that deleting the step shows too."""
    candidates = sorted(path for path in paths if _may_hold_a_job(path))
    for snapshot in (base, tip):
        snapshot.prepare_to_probe(candidates)
    for path in candidates:
        edit = _edit_of_file(base, tip, path, "a job that runs add-git")
        names_add_git = any(map(_NAMES_ADD_GIT.search, [*edit.before, *edit.after]))
        if names_add_git and edit.before != edit.after:
            yield edit


def _may_hold_a_job(path: str) -> bool:
    return path != config.FILE and not path.endswith(".md") and bool(_MAY_HOLD_A_JOB.search(path))


def _edit_of_file(base: Snapshot, tip: Snapshot, path: str, what: str) -> JudgeEdit:
    return JudgeEdit(path, what, _lines(base, path), _lines(tip, path))


def _lines(snapshot: Snapshot, path: str) -> list[str]:
    text = plain(decode(snapshot.read(path) or b"")).rstrip()
    if not text:
        return []
    return [line.rstrip() for line in text.split("\n")]
