"""Makes the README's picture of the status page again, from a repository that the real commands build.

It needs Chromium on PATH.
"""

import datetime
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from demo import isolate_environment, run, write
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
WORKERS = ("agent-1", "agent-2", "agent-3")
RISK = "rates for two island regions are not yet confirmed"

Task = dict[str, Any]


def quietly(folder: Path, *words: str, expect: int = 0) -> None:
    run(folder, shlex.join(words), shown=False, expect=expect)


def test_name(rule: str) -> str:
    return "test_" + "_".join(rule.split())


def test_file(slug: str) -> str:
    return f"tests/test_{slug.replace('-', '_')}.py"


def plan_task(shop: Path, milestone: str, slug: str, task: Task) -> None:
    options = ["--title", task["title"], "--goal", task["title"].lower(), "--milestone", milestone]
    options += ["--scope", f"shop/{slug}/**", "--scope", test_file(slug)]
    for earlier in task.get("after", []):
        options += ["--depends-on", earlier]
    for rule in task["rules"]:
        options += ["--rule", f"{rule} => {test_name(rule)}"]
    quietly(shop, "add-git", "new", "task", slug, *options)


def plan_milestone(shop: Path, slug: str, milestone: dict[str, Any]) -> None:
    quietly(shop, "add-git", "new", "milestone", slug, "--title", milestone["title"], "--goal", milestone["goal"])
    criteria = []
    for task, text in milestone["criteria"].items():
        is_met = milestone["tasks"][task]["reached"] in ("done", "risk")
        mark = "x" if is_met else " "
        criteria.append(f"- [{mark}] {text} (← {task})")
    file = shop / f".add/milestones/{slug}.md"
    write(file, re.sub(r"- \[ \] <.*", "\n".join(criteria), file.read_text(encoding="utf-8")))
    for name, task in milestone["tasks"].items():
        plan_task(shop, slug, name, task)


def build_task(folder: Path, slug: str, task: Task, worker: str) -> None:
    reached = task["reached"]
    quietly(folder, "add-git", "freeze", slug, "--by", worker)
    if reached == "lane":
        return
    tests = [f"def {test_name(rule)}():\n    assert True\n" for rule in task["rules"]]
    if reached == "red":
        tests[1] = tests[1].replace("True", "False")
    write(folder / test_file(slug), "\n".join(tests))
    command = ["pytest", "-q", test_file(slug), "--junitxml=junit.xml"]
    quietly(folder, "add-git", "run", slug, "--", *command, expect=int(reached == "red"))
    if reached == "risk":
        quietly(folder, "add-git", "gate", slug, "RISK-ACCEPTED", "--by", "lead", "--reason", RISK)
    elif reached in ("done", "gated-lane"):
        quietly(folder, "add-git", "gate", slug, "PASS", "--by", worker)


def date_back(task_file: Path, days: int) -> None:
    """The stamps are all of today, and the picture should show tasks of different ages."""
    today = datetime.date.today()
    earlier = today - datetime.timedelta(days)
    write(task_file, task_file.read_text(encoding="utf-8").replace(str(today), str(earlier)))


def commit(folder: Path, author: str) -> None:
    quietly(folder, "add-git", "sync")
    quietly(folder, "git", "add", "--all")
    quietly(folder, "git", "-c", f"user.name={author}", "commit", "-q", "-m", "Work")


def build_shop(shop: Path) -> None:
    plan = yaml.safe_load((HERE / "picture_plan.yaml").read_text(encoding="utf-8"))
    write(shop / ".gitignore", "junit.xml\n__pycache__/\n")
    quietly(shop, "git", "init", "-q", "-b", "main")
    quietly(shop, "add-git", "init", "Shop", "--goal", "Sell things on the web, and charge the right price")
    for slug, milestone in plan.items():
        plan_milestone(shop, slug, milestone)
    commit(shop, "lead")

    tasks = {slug: task for milestone in plan.values() for slug, task in milestone["tasks"].items()}
    workers = {slug: WORKERS[number % len(WORKERS)] for number, slug in enumerate(tasks)}
    on_trunk = [slug for slug, task in tasks.items() if task["reached"] in ("done", "risk", "red", "green")]
    for slug, days in zip(on_trunk, count(len(on_trunk), -1)):
        build_task(shop, slug, tasks[slug], workers[slug])
        date_back(shop / f".add/tasks/{slug}.md", days)
    quietly(shop, "add-git", "gate", "cart", "PASS", "--by", "lead")
    commit(shop, "lead")

    for slug in [slug for slug, task in tasks.items() if task["reached"] in ("lane", "gated-lane")]:
        lane = shop.with_name(slug)
        quietly(shop, "git", "worktree", "add", "-q", "-b", f"task/{slug}", str(lane))
        build_task(lane, slug, tasks[slug], workers[slug])
        commit(lane, workers[slug])


def take_picture(page_file: Path, picture: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1160, "height": 1180})
        page.goto(page_file.as_uri())
        page.click("#task-coupons > summary")
        page.mouse.move(0, 0)
        page.screenshot(path=picture)


def main(scratch: Path) -> None:
    if not shutil.which("chromium"):
        sys.exit("The picture needs chromium on PATH.")
    isolate_environment(scratch)
    shop = scratch / "shop"
    build_shop(shop)
    page_file = scratch / "status.html"
    page_file.write_bytes(subprocess.check_output(["add-git", "status", "--format", "html"], cwd=shop))
    take_picture(page_file, HERE.parent / "docs/status.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
