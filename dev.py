#!/usr/bin/env python3
"""Set up .venv, then run one of: demo, test, lint, bench, picture. Further arguments are passed on."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
MEMORY = "/dev/shm"
NEEDED_BYTES = 2_000_000_000

# For each job: the extra that it needs, and its commands.
JOBS = {
    "demo": ("", [[PYTHON, "examples/demo.py"]]),
    "test": ("test", [[PYTHON, "-m", "pytest", "-q", "-n", "auto", "--dist", "loadgroup"]]),
    "bench": ("bench", [[PYTHON, "-m", "benchmarks"]]),
    "picture": ("test", [[PYTHON, "examples/picture.py"]]),
    "lint": (
        "lint",
        [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [str(BIN / "lint-imports")],
        ],
    ),
}


def set_up(extra: str) -> None:
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:12]
    done = VENV / f"installed-{extra}-{project}"
    if not done.exists():
        print(f"Installing add-git in {VENV}", flush=True)
        if not any(BIN.glob("pip*")):
            venv.create(VENV, with_pip=True)
        target = f"{ROOT}[{extra}]" if extra else str(ROOT)
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], check=True)
        done.touch()


def has_room_in_memory() -> bool:
    """A container often has a small one, where no hook could be run."""
    if not os.access(MEMORY, os.W_OK) or os.statvfs(MEMORY).f_flag & os.ST_NOEXEC:
        return False
    return shutil.disk_usage(MEMORY).free > NEEDED_BYTES


def main(args: list[str]) -> int:
    if not args or args[0] not in JOBS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an older Python would meet)
        sys.exit("add-git needs Python 3.11 or later")
    extra, commands = JOBS[args[0]]
    env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    # Each hook is a new process, and would compile its modules anew.
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    # The tests make thousands of repositories, and take a fifth longer on a disk.
    if args[0] == "test" and has_room_in_memory():
        env.setdefault("TMPDIR", MEMORY)
    try:
        set_up(extra)
        for command in commands:
            subprocess.run([*command, *args[1:]], cwd=ROOT, env=env, check=True)
    except subprocess.CalledProcessError as error:
        return error.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
