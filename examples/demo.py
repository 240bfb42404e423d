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

QUICK_TASK = """\
---
type: Task
title: Tip
goal: a tip is a tenth of the price
status: direction
depth: quick
scope: [ tip.py, test_tip.py ]
---
## CHECKS
- test_tenth · covers: goal · 200 gives 20
"""
HOLLOW_TEST = """\
import unittest

from tip import tip


class TipTest(unittest.TestCase):
    def test_tenth(self):
        self.assertEqual(tip(200), tip(200))
"""
POSTAGE = """\
def postage(cents):
    if cents >= 5000:
        return 0
    return 400
"""
WEAK_TEST = """\
import unittest

from postage import postage


class PostageTest(unittest.TestCase):
    def test_a_large_order_is_sent_free(self):
        self.assertEqual(postage(5000), 0)

    def test_a_small_order_pays(self):
        self.assertIsNotNone(postage(100))
"""
TESTS = "python -B -m unittest -q"


def run(folder: Path, line: str, *, shown: bool = True, expect: int = 0) -> None:
    done = subprocess.run(
        shlex.split(line), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    went_wrong = done.returncode != expect
    if shown or went_wrong:
        print(f"{folder.name}$ {line}\n{done.stdout}", end="")
    if went_wrong:
        sys.exit(f"That should have exited with {expect}, not {done.returncode}.")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def commit(folder: Path, message: str, expect: int = 0) -> None:
    run(folder, "git add --all", shown=False)
    run(folder, f"git commit -q -m '{message}'", expect=expect)


def find_a_weak_test(shop: Path) -> None:
    write(shop / "README.md", "A shop.\n")
    run(shop, "git init -q -b main", shown=False)
    run(shop, "git add --all", shown=False)
    run(shop, "git commit -m Start", shown=False)

    print("# In a repository that has never seen add-git, new code has a test that asserts too little.")
    write(shop / "postage.py", POSTAGE)
    write(shop / "test_postage.py", WEAK_TEST)
    run(shop, f"add-git prove -- {TESTS}")

    print("\n# The test now asserts the amount.")
    write(
        shop / "test_postage.py", WEAK_TEST.replace("assertIsNotNone(postage(100))", "assertEqual(postage(100), 400)")
    )
    run(shop, f"add-git prove -- {TESTS}")
    commit(shop, "Charge postage")


def adopt_add_git(shop: Path) -> None:
    write(shop / ".add/index.md", '---\nabf_version: "1.3"\nname: shop\n---\n')
    write(shop / ".add/PROJECT.md", "---\ntype: Project\ntitle: shop\ngoal: sell things\n---\n")

    print("\n# The team now keeps its tasks in .add/, and installs the hooks.")
    run(shop, "add-git install")
    run(shop, "add-git sync")
    commit(shop, "Adopt add-git")


def merge_two_worktrees(shop: Path) -> None:
    print("\n# Two worktrees each add a task. Each commit recompiles index.md and graph.json at the same lines.")
    for slug in ("price", "tax"):
        run(shop, f"git worktree add -q ../{slug}")
        worktree = shop.with_name(slug)
        write(worktree / f".add/tasks/{slug}.md", TASK.format(slug=slug, title=slug.title()))
        commit(worktree, f"Plan {slug}")

    print("\n# Both merge cleanly, and the committed index has both rows.")
    run(shop, "git merge -q price")
    run(shop, "git merge --no-edit --no-stat tax")
    run(shop, "git grep -h tasks/ HEAD -- .add/index.md")


def stop_a_bad_commit(shop: Path) -> None:
    print("\n# A bad commit is stopped.")
    write(shop / ".add/tasks/bad.md", "---\ntitle: No type\n---\n")
    commit(shop, "Add a bad task", expect=1)
    run(shop, "git rm -qf .add/tasks/bad.md")


def catch_a_hollow_test(shop: Path) -> None:
    print("\n# A task is closed with wrong code, and a test that compares the result with itself.")
    run(shop, "git switch -q -c tip", shown=False)
    write(shop / ".add/tasks/tip.md", QUICK_TASK)
    run(shop, "add-git freeze tip", shown=False)
    commit(shop, "Plan tip")
    write(shop / "tip.py", "def tip(cents):\n    return cents // 100\n")
    write(shop / "test_tip.py", HOLLOW_TEST)
    run(shop, f"add-git run tip -- {TESTS}", shown=False)
    run(shop, "add-git gate tip PASS")
    commit(shop, "Build tip")

    print("\n# Its records are in order, so verify passes. prove empties the function, and the test does not notice.")
    run(shop, "add-git verify --base main")
    run(shop, f"add-git prove --base main -- {TESTS}", expect=1)


def demo(home: Path) -> None:
    shop = home / "shop"
    find_a_weak_test(shop)
    adopt_add_git(shop)
    merge_two_worktrees(shop)
    stop_a_bad_commit(shop)

    print("\n# In CI, verify is the judge.")
    run(shop, "add-git verify")
    catch_a_hollow_test(shop)


def isolate_environment(home: Path) -> None:
    """Keep the user's git configuration and CI variables out, and put this Python's add-git first on PATH."""
    for name in list(os.environ):
        if name.startswith(("GIT", "CI_", "ADD_")):
            del os.environ[name]
    config = home / "gitconfig"
    write(config, "[user]\nname = demo\nemail = demo@example.invalid\n")
    os.environ["GIT_CONFIG_GLOBAL"] = str(config)
    os.environ["GIT_CONFIG_NOSYSTEM"] = "1"
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        isolate_environment(Path(scratch))
        demo(Path(scratch))
