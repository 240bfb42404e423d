"""How a language's imports lead to files."""

from abc import ABC, abstractmethod

from add_git.code.facts import Import
from add_git.code.file_tree import FileTree


class Modules(ABC):
    """A language must give `files_of`. Where the answer depends on how the code is run, it gives every candidate."""

    def __init__(self, tree: FileTree) -> None:
        self.tree = tree

    @abstractmethod
    def files_of(self, importer: str, module: str) -> list[str]:
        """The files that a module's name may stand for. There are none for an installed package."""

    def imported(self, importer: str, found: Import) -> list[str]:
        """The files that an import takes something from."""
        return self.files_of(importer, found.module)

    def named_by(self, importer: str, string: str) -> list[str]:
        """The files that a string stands for, if it is a module's name."""
        return self.files_of(importer, string)

    def folders_named_by(self, importer: str, string: str) -> list[str]:
        """The folders that a string or an import stands for, if it is the name of a package."""
        return []

    def loaded_with(self, path: str) -> list[str]:
        """The files that are loaded whenever this one is, although it does not import them."""
        return []

    def loaded_for_test(self, path: str) -> list[str]:
        """The files that a test runner loads for this test file."""
        return []

    def is_configured_test(self, path: str) -> bool:
        """Whether the runner's configuration makes this a test file, whatever its name."""
        return False
