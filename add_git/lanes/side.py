"""One side of a merge: what a lane or the trunk has changed since the two parted."""

from functools import cache, cached_property

from add_git.code import languages
from add_git.code.code_version import CodeVersion, Need
from add_git.code.file_tree import folders_above


class Side:
    def __init__(self, name: str, base: CodeVersion, tip: CodeVersion) -> None:
        self.name = name
        self.base = base
        self.tip = tip
        self.takes_from = cache(self._takes_from)

    @property
    def commit(self) -> str:
        return self.tip.snapshot.tree

    @cached_property
    def paths(self) -> set[str]:
        return self.tip.snapshot.changed_since(self.base.snapshot.tree)

    @cached_property
    def folders(self) -> set[str]:
        """Those that hold a changed path, apart from the root."""
        return {folder for path in self.paths for folder in folders_above(path) if folder}

    @cached_property
    def removed_folders(self) -> set[str]:
        return {folder for folder in self.folders if not self.tip.snapshot.is_folder(folder)}

    @cached_property
    def sources(self) -> list[str]:
        """The changed files that have a reader."""
        return sorted(filter(languages.language_of, self.paths))

    @cached_property
    def new_needs(self) -> dict[str, list[Need]]:
        """What the side starts to import, by the file that it comes from."""
        by_file: dict[str, list[Need]] = {}
        for path in self.sources:
            for need in sorted(self.tip.needs(path).keys() - self.base.needs(path).keys()):
                for file in self.tip.files_for(need):
                    by_file.setdefault(file, []).append(need)
        return by_file

    def _takes_from(self, path: str) -> bool:
        """Whether the side deletes the file, or may take a name from it."""
        before = self.base.snapshot.entry(path)
        after = self.tip.snapshot.entry(path)
        if before is None or before == after:
            return False
        if after is None:
            return True
        old = self.base.names(path)
        new = self.tip.names(path)
        if old.may_have_more:
            return not new.may_have_more
        return any(map(new.lacks, old.defined | old.conditional))
