"""Random teams, integrated through real git.

Each branch does work that needs nobody's decision, so each stop is one that a person should have been spared.
"""

import random
import re
import shutil
from collections import Counter

from support.repo import Repo

MILESTONE = ".add/milestones/launch.md"
LOG = ".add/log.md"
BOXES = 6


def start(path):
    repo = Repo(path)
    repo.start_bundle()
    repo.engine("new", "Milestone", "launch")
    repo.edit(MILESTONE, "- [ ] <criterion>   (← <task>)\n", "".join(f"- [ ] box{n}\n" for n in range(BOXES)))
    repo.task("shared")
    repo.freeze("shared")
    repo.done_task("old")
    repo.add_git("sync")
    repo.commit("Plan")
    return repo


class Team:
    def __init__(self, repo, seed, *, plain):
        self.repo = repo
        self.random = random.Random(seed)
        self.plain = plain
        self.figures = Counter()
        self.marks = []
        """Each piece of work, as a text that the bundle must hold afterwards."""
        self.boxes = self.random.sample(range(BOXES), BOXES)
        if not plain:
            repo.add_git("install")
            repo.commit("Adopt add-git")

    def work(self, *, reruns=True):
        repo = self.repo
        word = f"w{len(self.marks)}x"
        kind = self.random.choice(
            ["task", "task", "lesson", "lesson", "note", "key"] + ["tick"] * bool(self.boxes) + ["run"] * reruns
        )
        if kind == "task":
            repo.done_task(word)
            word = f"/tasks/{word}.d/runs/1.md, brief"
        elif kind == "lesson":
            repo.engine("learn", self.random.choice(["ddd", "sdd"]), word, "--evidence", "/PROJECT.md")
        elif kind == "note":
            repo.append(LOG, f"- {word}\n")
        elif kind == "key":
            repo.edit(".add/tasks/shared.md", "\nscope:", f"\n{word}: kept\nscope:")
        elif kind == "tick":
            repo.engine("check", "launch", str((box := self.boxes.pop()) + 1), "--by", word)
            word = f"[x] box{box}"
        else:
            repo.run("shared", **{word: "fail"})
        self.marks.append(word)
        repo.add_git("sync")

    def branch(self, name, commits=None, **options):
        self.repo.switch(name, "main")
        for _ in range(commits or self.random.randint(1, 3)):
            self.work(**options)
            self.repo.commit(name)

    def on_main(self, **options):
        self.repo.switch("main")
        self.work(**options)
        self.repo.commit("main")

    def join(self, *command, finish=None):
        """Run a git command. Say whether it ended, by itself or with nothing but `add-git resolve`."""
        repo = self.repo
        finish = finish or [command[0], "--continue"]
        stopped = repo.git(*command, check=False).code
        self.figures["stops"] = max(self.figures["stops"], stopped != 0)
        for _ in range(5):
            if stopped and not self.plain and repo.add_git("resolve").code == 0:
                stopped = repo.git(*finish, check=False).code
        self.figures["for a person"] = max(self.figures["for a person"], stopped != 0)
        return not stopped

    def merge(self):
        self.branch("a")
        self.on_main()
        return self.join("merge", "a")

    def pull(self):
        self.branch("a")
        self.on_main()
        self.repo.switch("a")
        return self.join("pull", "--no-rebase", ".", "main", finish=["merge", "--continue"])

    def squash(self):
        self.branch("a")
        self.on_main()
        return self.join("merge", "--squash", "a", finish=["status"]) and self.repo.commit("Squash").code == 0

    def rebase(self, *options):
        self.branch("a")
        self.on_main()
        return self.join("rebase", *options, "main", "a")

    def rebase_apply(self):
        return self.rebase("--apply")

    def cherry_pick(self):
        self.branch("a")
        self.on_main()
        return self.join("cherry-pick", "main..a")

    def revert(self):
        self.on_main(reruns=False)
        self.marks[-1] = ""
        self.on_main()
        return self.join("revert", "--no-edit", "HEAD~")

    def stash_pop(self):
        self.work()
        self.repo.git("add", "--all")
        self.repo.git("stash")
        self.on_main()
        return self.join("stash", "pop", finish=["status"]) and self.repo.commit("Pop").code == 0

    def criss_cross(self):
        self.branch("a")
        self.branch("b")
        first = self.repo.rev("b")
        for own, other in (("b", "a"), ("a", first)):
            self.repo.switch(own)
            if not self.join("merge", other):
                return False
            self.work()
            self.repo.commit(own)
        return self.join("merge", "b")

    def octopus(self):
        """Git calls no driver for an octopus. Where it gives up, the team merges one branch at a time."""
        for name in "abc":
            self.branch(name, 1)
        self.repo.switch("main")
        if self.repo.git("merge", "a", "b", "c", check=False).code == 0:
            return True
        self.figures["stops"] = 1
        self.repo.git("reset", "-q", "--hard", "main")
        return all(self.join("merge", name) for name in "abc")

    def rename(self):
        self.branch("a")
        self.repo.edit(".add/tasks/old.md", "title: The old", "title: Retitled")
        self.marks.append("title: Retitled")
        self.repo.add_git("sync")
        self.repo.commit("Retitle")
        self.repo.switch("main")
        self.repo.git("mv", ".add/tasks/old.md", ".add/tasks/new.md")
        self.on_main()
        return self.join(*self.random.choice([["merge", "a"], ["rebase", "main", "a"]]))

    def play(self, operation):
        if getattr(self, operation)():
            repo = self.repo
            held = repo.git("grep", "-h", "", "HEAD", "--", ".add/*.md").stdout
            shared = repo.show(".add/tasks/shared.md")
            runs = repo.git("ls-files", ".add/tasks/shared.d").stdout.split()
            unstamped = [path for path in runs if path.removeprefix(".add") not in shared]
            self.figures["losses"] = any(mark not in held for mark in self.marks) or bool(unstamped)
            self.figures["left behind"] = repo.add_git("sync", "--check").code
            self.figures["errors"] = bool(repo.errors()) or bool(re.search("^<{7}", held, re.M))
        return self.figures + Counter(integrations=1)


OPERATIONS = [
    *("merge", "pull", "squash", "rebase", "rebase_apply", "cherry_pick"),
    *("revert", "stash_pop", "criss_cross", "octopus", "rename"),
]


def play(template, folder, seed, *, plain=False):
    repo = Repo(shutil.copytree(template.path, folder))
    return Team(repo, seed, plain=plain).play(OPERATIONS[seed % len(OPERATIONS)])
