"""Random teams, integrated through real git.

Each branch does work that needs nobody's decision, so each stop is one that a person should have been spared.
"""

import re
import shutil
from collections import Counter

from support.branches import rename_task
from support.repo import Repo
from support.team_work import BOXES, Work

MILESTONE = ".add/milestones/launch.md"
ODD_NAMES = ["net price", "prix (é)", "it's", "-dash", "a[1]*", "値段"]


def start(path):
    repo = Repo(path)
    repo.start_bundle()
    repo.engine("new", "Milestone", "launch")
    repo.edit(MILESTONE, "- [ ] <criterion>   (← <task>)\n", "".join(f"- [ ] box{n}\n" for n in range(BOXES)))
    repo.task("shared")
    repo.freeze("shared")
    repo.run("shared")
    repo.done_task("old")
    repo.add_git("sync")
    repo.commit("Plan")
    return repo


class Team(Work):
    def __init__(self, repo, seed, *, plain):
        super().__init__(repo, seed)
        self.plain = plain
        self.figures = Counter()
        self.said = ""
        """What git's commands and add-git have printed while joining."""
        if not plain:
            repo.add_git("install")
            repo.commit("Adopt add-git")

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
        stopped = self.listen(repo.git(*command, check=False))
        self.figures["stops"] = max(self.figures["stops"], stopped != 0)
        for _ in range(6):
            if stopped and not self.plain and self.listen(repo.add_git("resolve")) == 0:
                stopped = self.listen(repo.git(*finish, check=False))
        self.figures["for a person"] = max(self.figures["for a person"], stopped != 0)
        return not stopped

    def listen(self, result):
        self.said += result.output
        return result.code

    def commit_join(self):
        return self.join("commit", "--all", "--allow-empty", "-m", "Join", finish=["commit", "-m", "Join"])

    def join_in_any_way(self):
        way = self.random.choice(["merge", "merge", "rebase", "cherry-pick", "squash"])
        if way == "squash":
            return self.join("merge", "--squash", "a", finish=["status"]) and self.commit_join()
        revisions = {"merge": ["a"], "rebase": ["main", "a"], "cherry-pick": ["main..a"]}
        return self.join(way, *revisions[way])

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
        return self.join("merge", "--squash", "a", finish=["status"]) and self.commit_join()

    def no_commit(self):
        self.branch("a")
        self.on_main()
        self.repo.switch("a")
        return self.join("merge", "--no-commit", "main", finish=["status"]) and self.commit_join()

    def tag(self):
        self.branch("a")
        self.on_main()
        self.repo.git("tag", "-m", "Release", "v1/é", "a")
        return self.join("merge", "v1/é")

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
        return self.join("stash", "pop", finish=["status"]) and self.commit_join()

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

    def rename_with_runs(self):
        """One side renames the shared task and its records, while the other runs it."""
        renamer, runner = self.random.sample(["main", "a"], 2)
        self.branch("a", 1)
        self.repo.switch(renamer)
        rename_task(self.repo, "shared", self.random.choice(["common", *ODD_NAMES]))
        self.repo.add_git("sync")
        self.repo.commit("Rename")
        for branch, kind in ((renamer, None), (runner, "run"), (runner, None)):
            self.repo.switch(branch)
            self.work(kind=kind)
            self.repo.commit(branch)
        self.repo.switch("main")
        return self.join_in_any_way()

    def odd_names(self):
        rename_task(self.repo, "shared", self.random.choice(ODD_NAMES))
        self.repo.add_git("sync")
        self.repo.commit("Rename")
        self.branch("a", kind="run")
        self.on_main(kind="run")
        return self.join_in_any_way()

    def play(self, operation):
        if getattr(self, operation)():
            held = self.repo.git("grep", "-h", "", "HEAD", "--", ".add/*.md").stdout
            untrue = self.untrue_citations()
            self.figures["losses"] = any(mark not in held for mark in self.marks) or self.has_unstamped_run()
            self.figures["untrue, and said"] = bool(untrue)
            self.figures["untrue, in silence"] = any(not re.search(warning, self.said) for warning in untrue)
            self.figures["left behind"] = self.repo.add_git("sync", "--check").code
            self.figures["errors"] = bool(self.errors()) or bool(re.search("^<{7}", held, re.M))
        return self.figures + Counter(integrations=1)

    def errors(self):
        """A merge must keep the record of each of its parents."""
        errors = self.repo.errors()
        parents = self.repo.git("rev-parse", "HEAD^@").stdout.split()
        if len(parents) == 2:
            for parent in parents:
                errors += self.repo.errors("--base", parent)
        return errors


OPERATIONS = [
    *("merge", "pull", "squash", "rebase", "rebase_apply", "cherry_pick"),
    *("revert", "stash_pop", "criss_cross", "octopus", "rename"),
    *("no_commit", "tag", "rename_with_runs", "odd_names"),
]


def play(template, folder, seed, *, plain=False):
    repo = Repo(shutil.copytree(template.path, folder))
    return Team(repo, seed, plain=plain).play(OPERATIONS[seed % len(OPERATIONS)])
