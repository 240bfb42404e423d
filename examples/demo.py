"""The main job, done for real in a throwaway repository."""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

TASK = """\
---
type: Task
title: {title}
goal: {title} work
status: direction
scope: [ src/{slug} ]
---
"""


def run(folder: Path, line: str, *, shown: bool = True, expect: int = 0) -> None:
    done = subprocess.run(
        shlex.split(line), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    if shown or done.returncode != expect:
        print(f"{folder.name}$ {line}\n{done.stdout}", end="")
    if done.returncode != expect:
        sys.exit(f"That should have exited with {expect}, not {done.returncode}.")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def commit(folder: Path, message: str, expect: int = 0) -> None:
    run(folder, "git add --all", shown=False)
    run(folder, f"git commit -q -m '{message}'", expect=expect)


def demo(home: Path) -> None:
    shop = home / "shop"
    write(shop / ".add/index.md", '---\nabf_version: "1.3"\nname: shop\n---\n')
    write(shop / ".add/PROJECT.md", "---\ntype: Project\ntitle: shop\ngoal: sell things\n---\n")
    run(shop, "git init -q -b main", shown=False)

    print("# A repository with a bundle adopts add-git.")
    run(shop, "add-git install")
    run(shop, "add-git sync")
    commit(shop, "Adopt add-git")

    print("\n# Two worktrees each add a task. Each commit recompiles index.md and graph.json at the same lines.")
    for slug in ("price", "tax"):
        run(shop, f"git worktree add -q ../{slug}")
        write(home / slug / f".add/tasks/{slug}.md", TASK.format(slug=slug, title=slug.title()))
        commit(home / slug, f"Plan {slug}")

    print("\n# Both merge cleanly, and the committed index has both rows.")
    run(shop, "git merge -q price")
    run(shop, "git merge --no-edit --no-stat tax")
    run(shop, "git grep -h tasks/ HEAD -- .add/index.md")

    print("\n# A bad commit is stopped.")
    write(shop / ".add/tasks/bad.md", "---\ntitle: No type\n---\n")
    commit(shop, "Add a bad task", expect=1)
    run(shop, "git rm -qf .add/tasks/bad.md")

    print("\n# In CI, verify is the judge.")
    run(shop, "add-git verify")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "gitconfig"), "[user]\nname = demo\nemail = demo@example.invalid\n")
        for name in [name for name in os.environ if name.startswith(("GIT", "CI_", "ADD_"))]:
            del os.environ[name]
        os.environ |= {"GIT_CONFIG_GLOBAL": f"{scratch}/gitconfig", "GIT_CONFIG_NOSYSTEM": "1"}
        os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        demo(Path(scratch))
