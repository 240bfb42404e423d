"""Branches that are ready to be merged."""

import re

INDEX = ".add/index.md"
LOG = ".add/log.md"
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
