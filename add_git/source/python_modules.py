"""From a Python module's name to its file.

What is on `sys.path` cannot be known without running code. So a name is looked for from the folders above the importer
and their `src` and `lib`, and failing that from every other folder that is not a package.
"""

import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from add_git.source.file_kinds import PYTEST_SETTINGS
from add_git.source.modules import FileTree, Modules, folder_of, folders_above, follow, join, name_of
from add_git.source.reader import Import

_INIT = "__init__.py"
_SOURCE_FOLDERS = ("src", "lib")
_PYTHON_FILES = re.compile(r"^python_files\s*=(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_PLUGIN_OPTION = re.compile(r"""[\s"']-p[\s"',]*([\w.]+)""")
_ENTRY_POINT = re.compile(r"""^\s*["']?([\w.-]+)["']?\s*=\s*["']?([\w.]+):[\w.]+""", re.MULTILINE)


class PythonModules(Modules):
    def __init__(self, tree: FileTree) -> None:
        super().__init__(tree)
        self._near_roots = cache(self._find_near_roots)
        self._files = cache(self._find_files)
        self._settings = cache(self._read_settings)

    def files_of(self, importer: str, module: str) -> list[str]:
        return self._files(folder_of(importer), module)

    def imported(self, importer: str, found: Import) -> list[str]:
        """A name that is taken from a package may be a submodule."""
        files = []
        takes_from_module = not found.names
        for name in found.names:
            submodule = self.files_of(importer, submodule_name(found.module, name))
            files += submodule
            takes_from_module = takes_from_module or not submodule
        if takes_from_module:
            files += self._longest_start(importer, found.module)
        return files

    def named_by(self, importer: str, string: str) -> list[str]:
        """It may go on past the module, as in `patch("shop.price.RATE")`, or be run, as in `python -m shop`."""
        module = string.partition(":")[0]
        files = []
        for command_module in self._commands.get(string, []):
            files += self.files_of(importer, command_module)
        if not module.replace(".", "_").isidentifier():
            return files
        files += self._longest_start(importer, module.rstrip("."))
        files += self.files_of(importer, f"{module}.__main__")
        # `__all__` and a lazy `__getattr__` name the submodules of their own package.
        if name_of(importer) == _INIT:
            files += self.files_of(importer, f".{module}")
        return files

    def folders_named_by(self, importer: str, string: str) -> list[str]:
        places = self._places(folder_of(importer), string.rstrip(".") or ".")
        return [place for group in places for place in group if place in self.tree.folders]

    def loaded_with(self, path: str) -> list[str]:
        return self.tree.existing(join(folder, _INIT) for folder in folders_above(path))

    def loaded_for_test(self, path: str) -> list[str]:
        files = self.tree.existing(join(folder, "conftest.py") for folder in folders_above(path))
        for folder in folders_above(path):
            for plugin in _PLUGIN_OPTION.findall(self._settings(folder)):
                files += self.files_of(path, plugin)
        return files

    def is_configured_test(self, path: str) -> bool:
        for folder in folders_above(path):
            for value in _PYTHON_FILES.findall(self._settings(folder)):
                if any(fnmatchcase(f"/{path}", f"*/{glob}") for glob in re.findall(r"[\w*?./-]+\.py", value)):
                    return True
        return False

    def _longest_start(self, importer: str, module: str) -> list[str]:
        """The files of the module, or else those of the nearest package above it."""
        while module:
            files = self.files_of(importer, module)
            if files or module.endswith("."):
                return files
            module = module.rpartition(".")[0]
        return []

    def _find_files(self, folder: str, module: str) -> list[str]:
        for places in self._places(folder, module):
            files = [file for place in places for file in self._by_place.get(place, [])]
            if files:
                return files
        return []

    def _places(self, folder: str, module: str) -> Iterator[list[str]]:
        """Where the module would be, without an ending. The likelier group comes first."""
        name = module.lstrip(".")
        relative = name.replace(".", "/")
        dots = len(module) - len(name)
        if dots:
            yield [follow(folder, "../" * (dots - 1) + relative)]
            return
        top = name.partition(".")[0]
        roots = self._roots_by_name.get(top)
        if roots is None:
            return
        yield [join(root, relative) for root in self._near_roots(folder) if root in roots]
        if top not in sys.stdlib_module_names:
            # A file in a package can be run as a script, and then it imports its neighbours by their bare names.
            yield [join(root, relative) for root in sorted({folder, *roots})]

    def _find_near_roots(self, folder: str) -> list[str]:
        roots = []
        for above in folders_above(join(folder, _INIT)):
            if not self._is_package(above):
                roots += [above, *(join(above, name) for name in _SOURCE_FOLDERS)]
        return list(dict.fromkeys(roots))

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and join(folder, _INIT) in self.tree.paths

    @cached_property
    def _by_place(self) -> dict[str, list[str]]:
        """The files of each module, by its path without an ending. A stub counts beside its module."""
        files: dict[str, list[str]] = {}
        for path in sorted(path for path in self.tree.paths if path.endswith((".py", ".pyi"))):
            place = path.rpartition(".")[0]
            if name_of(place) == "__init__":
                place = folder_of(place)
            files.setdefault(place, []).append(path)
        return files

    @cached_property
    def _roots_by_name(self) -> dict[str, set[str]]:
        """For each name of a module or a package, those folders that hold one and are not packages."""
        packages = {folder for module in self._by_place for folder in folders_above(module)}
        roots: dict[str, set[str]] = {}
        for place in (*self._by_place, *packages):
            holders = roots.setdefault(name_of(place), set())
            if not self._is_package(folder_of(place)):
                holders.add(folder_of(place))
        return roots

    @cached_property
    def _commands(self) -> dict[str, list[str]]:
        """The modules behind each command that the project installs."""
        commands: dict[str, list[str]] = {}
        for path in self.tree.named("pyproject.toml") + self.tree.named("setup.cfg"):
            for command, module in _ENTRY_POINT.findall(self.tree.text(path)):
                commands.setdefault(command, []).append(module)
        return commands

    def _read_settings(self, folder: str) -> str:
        return "\n".join(map(self.tree.text, self.tree.existing(join(folder, name) for name in PYTEST_SETTINGS)))


def submodule_name(package: str, name: str) -> str:
    if package.endswith("."):
        return package + name
    return f"{package}.{name}"
