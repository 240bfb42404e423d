"""What the status page costs beside `status`, and how large it is."""

import subprocess
from pathlib import Path

from benchmarks import generate
from benchmarks.measure import measure
from benchmarks.tables import cell, print_table

TASKS = 1_000


def report(scratch: Path) -> None:
    repo = generate.build(scratch / "page", [generate.bundle(TASKS, generate.SOURCES)])
    page_command = ("add-git", "status", "--format", "html")
    as_text = measure(repo, "add-git", "status")
    as_page = measure(repo, *page_command)
    megabytes = len(subprocess.check_output(page_command, cwd=repo)) / 1e6
    rows = [
        ["`status`", cell(as_text, None)],
        [f"`status --format html`, which writes {megabytes:.1f} MB", cell(as_page, as_text)],
    ]
    print_table(["Work", f"{TASKS:,} tasks"], rows)
