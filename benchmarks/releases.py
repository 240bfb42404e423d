"""The successive releases of public libraries, with their tests. pip, npm and apt fetch them."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.code_graph import output
from benchmarks.generate import git

DEBIAN_SUITES = ("bullseye", "bookworm", "trixie")
PYTHON_TOOLS = ("pytest==9.2.0", "mock", "contextlib2", "cosmic-ray==8.9.0", "mutmut==3.10.0")
NODE_TOOLS = ("mocha@11", "should@13", "underscore.string@3", "is-buffer@1")
UNITTEST = ("python", "-m", "unittest")
PYTEST = ("python", "-m", "pytest", "-q")


class Library(NamedTuple):
    name: str
    language: str
    versions: list[str]
    source: str
    tests: str
    """Both are globs, with spaces between them."""
    command: tuple[str, ...]
    chai: str = "chai@4"


class Release(NamedTuple):
    library: Library
    earlier: str
    version: str

    @property
    def name(self) -> str:
        return f"{self.library.name}-{self.version}"


def _python(name: str, versions: str, source: str, tests: str, command: tuple[str, ...] = PYTEST) -> Library:
    return Library(name, "Python", versions.split(), source, tests, command)


def _javascript(name: str, versions: str, source: str, tests: str, *arguments: str) -> Library:
    return Library(name, "JavaScript", versions.split(), source, tests, ("mocha", *arguments))


def _go(name: str, versions: str) -> Library:
    return Library(f"golang-github-{name}-dev", "Go", versions.split(), "*.go", "*_test.go", ("go", "test", "."))


_LAST_PATCHES = {
    "5.0": 0, "5.1": 0, "5.2": 1, "5.3": 3, "5.4": 0, "5.5": 2,
    "6.0": 0, "6.1": 0, "6.2": 6,
    "7.0": 6, "7.1": 8, "7.2": 8, "7.3": 3,
}  # fmt: skip
CACHETOOLS = _python(
    "cachetools",
    " ".join(f"{minor}.{patch}" for minor, last in _LAST_PATCHES.items() for patch in range(last + 1))
    + " 7.3.5 7.3.6 8.0.0 8.0.1 8.0.2 8.0.3 8.0.4 8.0.5",
    "src/**/*.py",
    "tests/*.py",
    UNITTEST,
)
LIBRARIES = [
    CACHETOOLS,
    _python(
        "parse",
        "1.9.0 1.9.1 1.10.0 1.11.0 1.11.1 1.12.0 1.12.1 1.13.0 1.13.1 1.14.0 1.15.0 1.16.0 1.17.0 1.18.0 1.19.0 1.19.1"
        " 1.20.0 1.20.1 1.20.2 1.21.0 1.21.1 1.22.0 1.22.1 1.22.2 1.22.3 1.22.4",
        "parse*/**/*.py parse.py",
        "**/test_*.py",
    ),
    _python(
        "schema",
        "0.6.5 0.6.6 0.6.7 0.6.8 0.7.0 0.7.1 0.7.2 0.7.4 0.7.5 0.7.7 0.7.8",
        "schema/*.py schema.py",
        "test_*.py",
    ),
    _javascript(
        "flat",
        "1.0.0 1.1.0 1.2.0 1.2.1 1.3.0 1.5.0 1.5.1 1.6.0 1.6.1 1.6.2 2.0.0 2.0.1 2.0.2 3.0.0 3.0.1 4.0.0 4.1.0 4.1.1"
        " 5.0.0 5.0.1 5.0.2",
        "index.js cli.js",
        "test/*.js",
        "--ui=tdd",
    ),
    _javascript(
        "object-path",
        "0.1.2 0.1.3 0.5.0 0.5.1 0.6.0 0.8.1 0.9.0 0.9.1 0.9.2 0.11.1 0.11.2 0.11.3 0.11.4",
        "index.js",
        "test.js",
    )._replace(chai="chai@3"),
    _javascript("object-path", "0.11.4 0.11.5 0.11.6 0.11.7 0.11.8", "index.js", "test.js"),
    _javascript(
        "dot-object",
        "0.10.0 0.11.0 1.0.1 1.1.0 1.3.0 1.3.1 1.4.0 1.4.1 1.5.1 1.5.2 1.5.4 1.6.0 1.7.0 1.7.1 1.8.1 1.9.0"
        " 2.1.2 2.1.3 2.1.4",
        "index.js",
        "test/*.js",
    ),
    _javascript(
        "url-join",
        "0.0.1 1.0.0 1.1.0 2.0.0 2.0.1 2.0.2 2.0.3 2.0.4 2.0.5 3.0.0 4.0.0 4.0.1",
        "lib/*.js",
        "test/*.js",
        "--require=should",
    ),
    _go("google-uuid", "1.2.0-1 1.3.0-1 1.6.0-1"),
    _go("dustin-go-humanize", "1.0.0-3 1.0.1-1"),
    _go("hashicorp-go-version", "1.2.0-1 1.3.0-1 1.6.0-1"),
    _go("mattn-go-shellwords", "1.0.10-2 1.0.12-1"),
    _go("tidwall-match", "1.0.3-1 1.1.1-2"),
]


def changing_source(scratch: Path, language: str | None = None) -> Iterator[Release]:
    for library in LIBRARIES:
        if language not in (None, library.language):
            continue
        for earlier, version in pairwise(library.versions):
            if _source(scratch, library, earlier) != _source(scratch, library, version):
                yield Release(library, earlier, version)


def _source(scratch: Path, library: Library, version: str) -> set[bytes]:
    folder = unpacked(scratch, library, version)
    return {path.read_bytes() for path in files(folder, library.source) - files(folder, library.tests)}


def files(folder: Path, globs: str) -> set[Path]:
    return {path for glob in globs.split() for path in folder.glob(glob)}


def repository(scratch: Path, release: Release, purpose: str) -> Path:
    """Its two commits are the earlier release and this one, each whole."""
    library = release.library
    repo = scratch / purpose / release.name
    repo.mkdir(parents=True)
    git(repo, "init", "--quiet")
    (repo / ".git/info/exclude").write_text("__pycache__\nnode_modules\n")
    for version in (release.earlier, release.version):
        git(repo, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
        folder = unpacked(scratch, library, version)
        shutil.copytree(folder, repo, copy_function=shutil.copy, dirs_exist_ok=True)
        git(repo, "add", "--all")
        git(repo, "commit", "--quiet", "--message", version)
    if library.language == "JavaScript":
        (repo / "node_modules").symlink_to(_node_modules(scratch, library))
    return repo


def environment(scratch: Path, library: Library) -> dict[str, str]:
    """In it the library's command finds its runner."""
    if library.language == "Go":
        return os.environ | {"GOTOOLCHAIN": "local", "GOPROXY": "off", "CGO_ENABLED": "0"}
    if library.language == "JavaScript":
        return os.environ | {"PATH": f"{_node_modules(scratch, library)}/.bin:{os.environ['PATH']}"}
    path = f"{_python_tools(scratch)}/bin:{os.environ['PATH']}"
    # One library's options ask for coverage.
    for_pytest = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "-o addopts="}
    return os.environ | for_pytest | {"PATH": path, "PYTHONPATH": "src"}


def _python_tools(scratch: Path) -> Path:
    folder = downloads(scratch) / "python-tools"
    if not folder.exists():
        output(scratch, sys.executable, "-m", "venv", str(folder))
        output(folder, "bin/pip", "install", *PYTHON_TOOLS)
    return folder


def _node_modules(scratch: Path, library: Library) -> Path:
    folder = downloads(scratch) / library.chai
    if not folder.exists():
        folder.mkdir()
        output(folder, "npm", "install", "--prefix=.", "--ignore-scripts", "--no-audit", *NODE_TOOLS, library.chai)
    return folder / "node_modules"


def downloads(scratch: Path) -> Path:
    """SDISTS may name a folder that keeps the downloads for the next time."""
    return Path(os.environ.get("SDISTS", scratch))


def unpacked(scratch: Path, library: Library, version: str) -> Path:
    folder = scratch / f"{library.name}-{version}"
    if not folder.exists():
        _FETCHERS[library.language](downloads(scratch), library, version, folder)
    return folder


def _from_pypi(kept: Path, library: Library, version: str, folder: Path) -> None:
    name = library.name
    archive = kept / f"{name}-{version}.tar.gz"
    if not archive.exists():
        options = ("--no-deps", "--no-build-isolation", "--no-binary", name)
        output(kept, _pip(kept), "download", *options, f"{name}=={version}")
    _untar(archive, folder)


def _pip(folder: Path) -> str:
    """Pip reads a download's metadata with its build tools, which it would otherwise install anew each time."""
    pip = folder / "build-tools/bin/pip"
    if not pip.exists():
        output(folder, sys.executable, "-m", "venv", "build-tools")
        output(folder, str(pip), "install", "--upgrade", "setuptools", "setuptools-scm")
    return str(pip)


def _from_npm(kept: Path, library: Library, version: str, folder: Path) -> None:
    name = library.name
    archive = kept / f"{name}-{version}.tgz"
    if not archive.exists():
        # One start of npm fetches all of the library's releases.
        output(kept, "npm", "pack", "--silent", "--ignore-scripts", *(f"{name}@{each}" for each in library.versions))
    _untar(archive, folder)


def _untar(archive: Path, folder: Path) -> None:
    folder.mkdir()
    output(folder, "tar", "--strip-components=1", "-xzf", str(archive))


def _from_debian(kept: Path, library: Library, version: str, folder: Path) -> None:
    name = library.name
    package = kept / f"{name}_{version}_all.deb"
    if not package.exists():
        output(kept, *_apt(kept / "apt"), "download", f"{name}={version}")
    contents = folder.with_name(f"{folder.name}-contents")
    output(kept, "dpkg-deb", "--extract", str(package), str(contents))
    [module] = contents.glob("usr/share/gocode/src/*/*/*")
    shutil.move(module, folder)
    if not (folder / "go.mod").exists():
        (folder / "go.mod").write_text(f"module {'/'.join(module.parts[-3:])}\n")


def _apt(state: Path) -> list[str]:
    """It reads several of Debian's suites from the machine's own mirror, and leaves the machine's lists alone."""
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": os.devnull,
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state / "cache",
    }
    command = ["apt-get", *(f"--option={name}={value}" for name, value in settings.items())]
    if not state.exists():
        (state / "lists/partial").mkdir(parents=True)
        (state / "cache").mkdir()
        mirror = output(state, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
        (state / "sources.list").write_text("".join(f"deb {mirror} {suite} main\n" for suite in DEBIAN_SUITES))
        output(state, *command, "update")
    return command


_FETCHERS: dict[str, Callable[[Path, Library, str, Path], None]] = {
    "Python": _from_pypi,
    "JavaScript": _from_npm,
    "Go": _from_debian,
}
