"""The base's tests on the new code. A change may edit one that it breaks, but may not just be rid of it."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from add_git.base import shell
from add_git.base.finding import Finding
from add_git.base.text import count, decode
from add_git.git.snapshot import Snapshot
from add_git.prove.proving import Check, Proving, RunOutcomes
from add_git.prove.sabotages import code_of, words_in
from add_git.source import file_kinds, languages, syntax
from add_git.source.finder import FoundTest, TestFinder, own_name
from add_git.source.reader import Asserts

EDITED = "edited"
WENT_WITH_ITS_CODE = "removed with its code"
NO_LONGER_LOADS = "removed, and no longer loads"
GONE = "no longer run"
SKIPPED = "skipped"
EMPTIED = "asserts nothing now"
_LOST = (GONE, SKIPPED, EMPTIED)

_NO_FILE = "."
# In JavaScript one such test keeps a runner from all the others.
_ONLY = re.compile(rb"\b(?:it|test|describe|suite)\.only\b")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//) .*")
# A keyword argument, a key of an object, or a flag.
_OPTIONS = (re.compile(r"[(,]\s*(\w+)=(?!=)"), re.compile(r"[{,]\s*(\w+):"), re.compile(r"""["' ]--(\w+)"""))
# The parts of package.json and pyproject.toml that describe or build the package. No runner reads them.
_NOT_FOR_RUNNERS = re.compile(
    r"""name | version | description | keywords | author | contributors | license | homepage | repository | bugs
    | funding | files | engines | \w*[dD]ependencies
    | project | build-system | dependency-groups | tool\.(?:setuptools\w*|poetry|ruff|mypy|pyright|black|isort)
    """,
    re.VERBOSE,
)


class OldTest(NamedTuple):
    """One that passed on the base, and whose version there does not pass on the new code."""

    test: str
    path: str
    fate: str
    """What the change did to it."""


def that_fail(proving: Proving, promised: Sequence[Check]) -> list[OldTest]:
    """`promised` are the checks of done tasks. To delete one of those is `done_broken`, or takes a drop."""
    paths = _files_to_put_back(proving)
    if not proving.base or not paths:
        return []
    if not proving.replay.has_report:
        proving.notes.append("the command reports no tests, so the base's tests were not run on the new code")
        return []
    run = proving.with_base_files(paths)
    if run.run.is_green and run.has_report:
        return []
    return list(_Comparison(proving, proving.base, paths, run).old_tests(promised))


def findings(proving: Proving, old_tests: Sequence[OldTest]) -> Iterator[Finding]:
    lost = defaultdict(list)
    for each in old_tests:
        if each.fate in _LOST:
            lost[each.path].append(f"{each.test}: {each.fate}")
    for path, details in lost.items():
        assert proving.base
        message = f"the change loses {count(len(details), 'test')} whose version in the base fails on the new code"
        show = shell.join(["git", "diff", proving.base.tree[:12], "--", f":/{path}"])
        bring_back = f"have each run again under its old name (`{show}`)"
        fix = f"{bring_back}; then mend the code or, if the change is meant, edit the test"
        yield Finding("test_lost", path, 1, message, fix, details=tuple(details))


def _files_to_put_back(proving: Proving) -> set[str]:
    """None at all, unless the change could have taken a test away."""
    base = proving.base
    if not base:
        return set()
    paths = proving.test_side(proving.changed) | proving.changed_inline_tests
    settings = {
        path
        for path in filter(file_kinds.is_runner_settings, proving.changed)
        if _for_runners(base, path) != _for_runners(proving.own, path)
    }
    # Settings also name dependencies, so they are put back only if tests have stopped running.
    if settings and proving.on_base and proving.on_own.lost_since(proving.on_base):
        return paths | settings
    if any(base.entry(path) or _may_hide_others(proving.own, path) for path in paths):
        return paths
    return set()


def _for_runners(version: Snapshot, path: str) -> object:
    """What a runner may read in a file of settings. Of one that is not understood, that is all of it."""
    data = version.read(path) or b""
    name = PurePosixPath(path).name
    try:
        if name == "package.json":
            parts = dict(json.loads(data))
        elif name == "pyproject.toml":
            parts = tomllib.loads(data.decode("utf-8-sig"))
            parts |= {f"tool.{tool}": table for tool, table in dict(parts.pop("tool", {})).items()}
        else:
            return data
    except (ValueError, TypeError, RecursionError):
        return data
    return {key: part for key, part in parts.items() if not _NOT_FOR_RUNNERS.fullmatch(str(key))}


def _may_hide_others(version: Snapshot, path: str) -> bool:
    return PurePosixPath(path).name == "conftest.py" or bool(_ONLY.search(version.read(path) or b""))


class _Comparison:
    def __init__(self, proving: Proving, base: Snapshot, paths: set[str], run: RunOutcomes) -> None:
        """`run` had the base's versions of `paths`, and the new code."""
        self._proving = proving
        self._base = base
        self._paths = paths
        self._code = (proving.changed - paths) | proving.changed_inline_tests
        self._run = run
        self._before = proving.on_base or run
        self._now = proving.on_own
        self._in_base = TestFinder(base, paths)

    def old_tests(self, promised: Sequence[Check]) -> Iterator[OldTest]:
        suspects = set(self._run.failed)
        if self._proving.on_base:
            suspects = self._before.passed - self._run.passed
        checks = {test for check in promised for test in self._before.ids(check)}
        # A test that still fails has a finding of its own.
        for test in sorted(suspects - self._now.failed):
            fate = self._fate(test)
            if fate and not (fate in (GONE, SKIPPED) and test in checks):
                yield OldTest(test, self._file_of(test), fate)

    def _fate(self, test: str) -> str:
        """It is empty if nothing speaks against the change."""
        is_skipped = test in self._now.run.results.tests and test not in self._now.passed
        found = self._found.get(test)
        if not is_skipped and self._has_successor(test):
            if test not in self._run.failed:
                return ""
            if found and self._has_lost_its_assertions(found):
                return EMPTIED
            return EDITED

        if self._names_removed_code(found):
            return WENT_WITH_ITS_CODE
        run = self._run
        was_run = test in run.run.results.tests
        # In Go and Rust, one test that no longer compiles keeps all those beside it from running.
        loads_alone = found is not None and languages.is_in_graph(found.path)
        if not was_run and not loads_alone:
            return NO_LONGER_LOADS
        if not was_run and found:
            # Another file that no longer loads may have kept the runner from this one.
            support = [path for path in self._paths if not languages.is_named_as_test(path)]
            run = self._proving.with_base_files({found.path, *support})
        if test in run.passed:
            return ""
        if is_skipped:
            return SKIPPED
        return GONE

    def _has_successor(self, test: str) -> bool:
        """The same test passes, or a new one with its name or its body: it was edited, moved or renamed."""
        if test in self._now.passed:
            return True
        has_other_cases = test.partition("[")[0] in self._functions_that_pass
        if has_other_cases or own_name(test) in self._new_names:
            return True
        found = self._found.get(test)
        return found is not None and any(each.test.digest == found.test.digest for each in self._new_tests)

    @cached_property
    def _functions_that_pass(self) -> set[str]:
        return {test.partition("[")[0] for test in self._now.passed}

    @cached_property
    def _new_names(self) -> set[str]:
        return {own_name(test) for test in self._now.passed - self._before.passed}

    @cached_property
    def _new_tests(self) -> list[FoundTest]:
        """Those in the changed files that pass, and that the base did not run."""
        new = self._now.passed - self._before.passed
        return [each for each in self._at_tip.every_test if new.intersection(self._now.matching(each.id))]

    @cached_property
    def _at_tip(self) -> TestFinder:
        return TestFinder(self._proving.own, self._paths)

    def _has_lost_its_assertions(self, old: FoundTest) -> bool:
        successors = [each for each in self._at_tip.every_test if each.test.name == old.test.name]
        if not successors or self._in_base.asserts(old) < Asserts.WEAK:
            return False
        return all(self._at_tip.asserts(each) < Asserts.WEAK for each in successors)

    @cached_property
    def _found(self) -> dict[str, FoundTest]:
        """Where the base's source has each reported test."""
        return {test: each for each in self._in_base.every_test for test in self._before.matching(each.id)}

    def _file_of(self, test: str) -> str:
        if test in self._found:
            return self._found[test].path
        return next(iter(self._proving.base_finder.files(test)), _NO_FILE)

    def _names_removed_code(self, found: FoundTest | None) -> bool:
        """The test itself or a helper does. Where no reader finds the test, any of its files may."""
        texts = [decode(self._base.read(path) or b"") for path in self._in_base.paths]
        if found:
            source = self._in_base.source(found.path)
            assert source
            texts = [decode(source.data[found.test.start : found.test.end]), *self._helpers(found.path)]
        text = _COMMENT.sub("", "\n".join(texts))
        options = {option for pattern in _OPTIONS for option in pattern.findall(text)}
        if self._removed_names & words_in(text) or self._removed_words & options:
            return True
        return any(name in text for name in self._removed_files)

    def _helpers(self, test_file: str) -> Iterator[str]:
        """The bodies of the functions that are no tests, in that file and in the changed files that support tests."""
        for path in self._in_base.paths:
            source = self._in_base.source(path)
            if source and (path == test_file or not languages.is_named_as_test(path)):
                rest = languages.read(path, source.with_only([]))
                assert rest
                yield from (syntax.text(body) for _, body in rest.read_bodies())

    @cached_property
    def _removed_names(self) -> set[str]:
        """A name that moves to another file is not removed."""
        removed = _defined(self._base, self._code) - _defined(self._proving.own, self._code)
        return {qualified[-1] for qualified in removed}

    @cached_property
    def _removed_words(self) -> set[str]:
        """No reader lists options, so one is removed when the changed code no longer has its word."""
        code = {path for path in self._code if not file_kinds.is_prose(path)}
        return _words(self._base, code) - _words(self._proving.own, code)

    @cached_property
    def _removed_files(self) -> set[str]:
        own = self._proving.own
        kept = {PurePosixPath(path).name for path in self._code if own.entry(path)}
        return {PurePosixPath(path).name for path in self._code} - kept


def _words(version: Snapshot, paths: set[str]) -> set[str]:
    return {word for path in paths for word in words_in(code_of(version, path))}


def _defined(version: Snapshot, paths: set[str]) -> set[tuple[str, ...]]:
    """What a file only imports, it does not define."""
    defined = set()
    for path in paths:
        source = languages.read(path, version.read(path) or b"")
        if source:
            imported = {(name,) for each in source.links.imports for name in (each.module, *each.names)}
            defined |= source.defined_names - imported
    return defined
