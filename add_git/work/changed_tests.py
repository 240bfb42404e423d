"""The tests that a change rewrites or deletes. Only the files that it changes are parsed."""

from functools import cached_property

from add_git.bundle.scope import within
from add_git.code import file_kinds, titles
from add_git.code.finder import FoundTest, TestFinder, may_hold_tests
from add_git.load.bundle import Bundle
from add_git.load.change import Change


class ChangedTests:
    def __init__(self, change: Change, base: Bundle) -> None:
        self._change = change
        self._base = base
        test_files = [path for path in change.paths if within(path, base.parent) and may_hold_tests(path)]
        self.before = TestFinder(base.snapshot, test_files)
        """It looks in the base's versions of the changed test files."""
        self._after = TestFinder(change.tip.snapshot, test_files)

    @cached_property
    def differing(self) -> set[FoundTest]:
        """The base's tests that have another body now, or are gone. A move or a new name is no difference."""
        return {old for old in self._not_in_place if old.test.digest not in self._new_bodies}

    @cached_property
    def gone(self) -> set[FoundTest]:
        """Those of them that have no successor of their name."""
        if not self.differing:
            return set()
        names = {_own_name(found) for found in self._new}
        ids = {found.id for found in self._after.every_test}
        missing = [old for old in self.differing if old.id not in ids and _own_name(old) not in names]
        return {old for old in missing if not self._after.may_hide(old)}

    @cached_property
    def deleted_files(self) -> list[str]:
        """In any language. One whose bytes are now at another path has moved."""
        tip = self._change.tip.snapshot
        deleted = [path for path in self.before.paths if not tip.entry(path)]
        if not deleted:
            return []
        blobs = set(map(tip.blob, self._changed_sources))
        return [path for path in deleted if self._base.snapshot.blob(path) not in blobs]

    @cached_property
    def _not_in_place(self) -> list[FoundTest]:
        if not self.before.every_test:
            return []
        kept = set(map(_identity, self._after.every_test))
        return [old for old in self.before.every_test if _identity(old) not in kept]

    @cached_property
    def _new(self) -> list[FoundTest]:
        """A test may also move into a file that is not named like a test, such as one of shared base classes."""
        others = set(self._changed_sources).difference(self.before.paths, self._after.paths)
        before = [*self.before.every_test, *TestFinder(self._base.snapshot, others).every_test]
        after = [*self._after.every_test, *TestFinder(self._change.tip.snapshot, others).every_test]
        old_ids = {found.id for found in before}
        return [found for found in after if found.id not in old_ids]

    @cached_property
    def _new_bodies(self) -> set[str]:
        return {found.test.digest for found in self._new}

    @cached_property
    def _changed_sources(self) -> list[str]:
        return sorted(filter(file_kinds.is_source_file, self._change.paths))


def changed_tests(change: Change) -> ChangedTests | None:
    if change.base is None or change.commit_range.audit:
        return None
    return ChangedTests(change, change.base)


def _identity(found: FoundTest) -> tuple[str, str]:
    return found.id, found.test.digest


def _own_name(found: FoundTest) -> str:
    return titles.canonical(found.test.name)
