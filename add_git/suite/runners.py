"""The table of runners: how each is asked for its results, for some of its tests, and to stop at a failure."""

import json
import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from glob import glob
from typing import NamedTuple

from add_git.base import disk
from add_git.suite.calls import Call

_PLUGINS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "plugins")


@dataclass
class Launch:
    """One start of a runner. Its row changes the words and the variables, and says where the results will be."""

    call: Call
    words: list[str]
    variables: dict[str, str]
    folder: str
    """A temporary one, for this run alone."""
    needs_report: bool
    """It is false if the user's own flags name one."""
    only: Sequence[str]
    first_failure: bool
    junit: list[str] = field(default_factory=list)

    def has(self, *flags: str) -> bool:
        return any(word.partition("=")[0] in flags for word in self.call.arguments)

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def extend_variable(self, name: str, value: str, separator: str = " ") -> None:
        """Also where the command sets it, as in `env NAME=value`."""
        self.variables[name] = separator.join(filter(None, [self.variables.get(name), value]))
        for position, word in enumerate(self.words):
            if word.startswith(f"{name}=") and word not in self.call.arguments:
                self.words[position] = f"{word}{separator}{value}"

    def tell_plugin(self, **request: object) -> None:
        self.variables["ADD_GIT_RESULTS"] = self.folder
        with open(self.path("request.json"), "w", encoding="utf-8") as file:
            json.dump({"only": list(self.only), **request}, file)

    def files(self) -> Mapping[str, str]:
        """The file of each test, where a plugin has told it."""
        files = {}
        for name in glob("*.files", root_dir=self.folder):
            files.update(json.loads(disk.read_bytes(self.path(name)) or "{}"))
        return files


class Row(NamedTuple):
    prepare: Callable[[Launch], None]
    can_select: Callable[[Call], bool]


def _pytest(launch: Launch) -> None:
    options = []
    if launch.needs_report and not any("no:junitxml" in word for word in launch.call.arguments):
        launch.junit.append(launch.path("report.xml"))
        options.append(f"--junitxml={launch.junit[0]}")
    if launch.first_failure:
        options.append("-x")
    if _takes_pytest_plugin(launch.call):
        options += ["-p", "add_git_pytest"]
        launch.extend_variable("PYTHONPATH", _PLUGINS, os.pathsep)
        launch.tell_plugin(options=shlex.join(options))
    launch.extend_variable("PYTEST_ADDOPTS", shlex.join(options))


def _takes_pytest_plugin(call: Call) -> bool:
    return not call.fixed & {"PYTHONPATH", "PYTEST_ADDOPTS"}


RUNNERS = {
    "pytest": Row(_pytest, _takes_pytest_plugin),
}
