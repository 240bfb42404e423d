"""A pytest plugin that has the report written, tells which file holds each test, and keeps only the selected tests.

It runs in the user's interpreter, so it must work on Python 3.7. PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest

_FIRST_WITH_COLLECTION_PATH = 7
_FOLDER = Path(os.environ["ADD_GIT_RESULTS"])
_REQUEST = json.loads((_FOLDER / "request.json").read_text(encoding="utf-8"))


def _function(test: str) -> str:
    """Broken code may change the parameters of a test, and pytest-xdist may add `@group` to its name."""
    owner, separator, name = test.partition("::")
    return owner + separator + name.partition("[")[0].partition("@")[0]


_FUNCTIONS = {_function(test) for test in _REQUEST["only"]}
_OWNERS = {function.partition("::")[0] + "." for function in _FUNCTIONS}


_REPORT = str(_FOLDER / f"{os.getpid()}.xml")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    if _REQUEST["needs_report"] and not getattr(config.option, "xmlpath", None):
        config.option.xmlpath = _REPORT


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: Any) -> None:
    """A report that the project's configuration asks for is still written, and is copied."""
    config = session.config
    if not _REQUEST["needs_report"] or config.option.xmlpath == _REPORT or hasattr(config, "workerinput"):
        return
    theirs = config.invocation_params.dir / os.path.expanduser(os.path.expandvars(config.option.xmlpath))
    if config.pluginmanager.has_plugin("junitxml") and theirs.is_file():
        shutil.copyfile(theirs, _REPORT)


def _is_unselected_module(collection_path: Path, config: Any) -> bool | None:
    """None leaves the choice to pytest."""
    is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
    if not _FUNCTIONS or not is_module or config.rootpath not in collection_path.parents:
        return None
    module = _junit_id(collection_path.relative_to(config.rootpath).as_posix() + "::", config).partition("::")[0]
    if any(owner.startswith(module + ".") for owner in _OWNERS):
        return None
    return True


if int(pytest.__version__.partition(".")[0]) >= _FIRST_WITH_COLLECTION_PATH:
    pytest_ignore_collect = _is_unselected_module


def pytest_collectstart() -> None:
    """A pytest that a test starts is no part of this run. The workers of pytest-xdist have started by now."""
    os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").replace(_REQUEST["options"], "").strip()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    if _FUNCTIONS:
        items[:] = [item for item in items if _function(_junit_id(item.nodeid, config)) in _FUNCTIONS]
    files = {_junit_id(item.nodeid, config): str(getattr(item, "path", None) or item.fspath) for item in items}
    # The run may be ended at any moment, and must leave no half of the file.
    unfinished = _FOLDER / f"{os.getpid()}.unfinished"
    unfinished.write_text(json.dumps(files), encoding="utf-8")
    unfinished.replace(unfinished.with_suffix(".files"))


def _junit_id(node_id: str, config: Any) -> str:
    """As pytest's JUnit report names the test."""
    address, bracket, parameters = node_id.partition("[")
    path, *names = address.split("::")
    if path.endswith(".py"):
        path = path[: -len(".py")]
    *owners, name = [getattr(config.option, "junitprefix", ""), path.replace("/", "."), *names]
    owner = ".".join(filter(None, owners))
    return " ".join(f"{owner}::{name}{bracket}{parameters}".split())
