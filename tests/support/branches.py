"""Branches that are ready to be merged."""

import re

INDEX = ".add/index.md"
LOG = ".add/log.md"
RUNS = ".add/tasks/price.d/runs"
SPEC = ".add/specs/domain.md"
TASK = ".add/tasks/price.md"


def two_branches(repo, *, second_compiles=True):
    """`price` and `tax` each take a task to done and write a note. HEAD is `tax`."""
    for slug in ("price", "tax"):
        repo.switch(slug, "main")
        repo.done_task(slug)
        repo.append(LOG, f"- note from {slug}\n")
        repo.edit(INDEX, "exit 0", f"exit 0 {slug}")
        repo.commit(slug, hooks=slug == "price" or second_compiles)


def diverge(repo, ours, theirs):
    """HEAD is `work`, which does `ours`; main does `theirs`."""
    repo.land()
    for branch, work in (("main", theirs), ("work", ours)):
        repo.switch(branch)
        work()
        repo.commit(branch)


def learn(repo, text):
    repo.engine("learn", "ddd", text, "--evidence", "/PROJECT.md")


def cite_a_new_lesson(repo):
    learn(repo, "mine")
    repo.task("price", relates_to="[ /specs/domain.md#D1 ]")


def lesson_ids(text):
    return {words: number for number, words in re.findall(r"· (D\d+) · .*?\] (\w+)", text)}


def run_as(repo, side, slug="price"):
    repo.run(slug, **{f"test_{side}": "pass"})


def cited(repo, task=TASK):
    """The act of each stamp that cites a run, and the side that made that run."""
    stamps = re.findall(r"act: (run|gate).*receipt: \"?(/.+?\.md)", repo.read(task))
    return sorted((act, re.search(r"test_(ours|trunk)", repo.read(f".add{ref}"))[1]) for act, ref in stamps)


def go_on(repo, verb):
    for _ in range(5):
        repo.ok("resolve")
        result = repo.git(verb, "--continue", check=False)
        if result.code == 0:
            return
    raise AssertionError(f"the {verb} never ends:\n{result.output}")


def rename_task(repo, old, new):
    """Rename a task and its folder of records, as a person would."""
    repo.git("mv", f".add/tasks/{old}.md", f".add/tasks/{new}.md")
    if (repo.path / f".add/tasks/{old}.d").exists():
        repo.git("mv", f".add/tasks/{old}.d", f".add/tasks/{new}.d")
        repo.edit(f".add/tasks/{new}.md", f"/{old}.d/", f"/{new}.d/")
