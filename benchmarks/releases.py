"""The source distributions of a project's successive releases, fetched with pip."""

import os
import sys
from pathlib import Path

from benchmarks.code_graph import output

PACKAGE = "cachetools"
_LAST_PATCHES = {
    "5.0": 0, "5.1": 0, "5.2": 1, "5.3": 3, "5.4": 0, "5.5": 2,
    "6.0": 0, "6.1": 0, "6.2": 6,
    "7.0": 6, "7.1": 8, "7.2": 8, "7.3": 3,
}  # fmt: skip
VERSIONS = [f"{minor}.{patch}" for minor, last in _LAST_PATCHES.items() for patch in range(last + 1)]
VERSIONS += ["7.3.5", "7.3.6", "8.0.0", "8.0.1", "8.0.2", "8.0.3", "8.0.4", "8.0.5"]


def unpacked(scratch: Path, version: str) -> Path:
    """SDISTS may name a folder that keeps the downloads for the next time."""
    downloads = Path(os.environ.get("SDISTS", scratch))
    archive = downloads / f"{PACKAGE}-{version}.tar.gz"
    if not archive.exists():
        options = ("--no-deps", "--no-build-isolation", "--no-binary", PACKAGE)
        output(downloads, _pip(downloads), "download", *options, f"{PACKAGE}=={version}")
    output(scratch, "tar", "-xzf", str(archive))
    return scratch / f"{PACKAGE}-{version}"


def _pip(folder: Path) -> str:
    """Pip reads a download's metadata with its build tools, which it would otherwise install anew each time."""
    pip = folder / "build-tools/bin/pip"
    if not pip.exists():
        output(folder, sys.executable, "-m", "venv", "build-tools")
        output(folder, str(pip), "install", "--upgrade", "setuptools", "setuptools-scm")
    return str(pip)
