"""The work that a random team does, and whether a bundle still holds it."""

import random
import re

from support.branches import LOG, lesson_ids

BOXES = 6


class Work:
    def __init__(self, repo, seed):
        self.repo = repo
        self.random = random.Random(seed)
        self.marks = []
        """Each piece of work, as a text that the bundle must hold afterwards."""
        self.boxes = self.random.sample(range(BOXES), BOXES)

    @property
    def shared(self):
        """The task that every branch works on, by the name that it has on this one."""
        tasks = (self.repo.path / ".add/tasks").glob("*.md")
        return next(task.stem for task in tasks if "title: The shared" in task.read_text(encoding="utf-8"))

    def work(self, *, reruns=True, kind=None):
        kinds = ["task", "lesson", "lesson", "note", "key"] + ["tick"] * bool(self.boxes) + ["run"] * 2 * reruns
        do = getattr(self, f"add_{kind or self.random.choice(kinds)}")
        word = f"w{len(self.marks)}x"
        self.marks.append(do(word) or word)
        self.repo.add_git("sync")

    def add_task(self, word):
        self.repo.done_task(word)
        return f"/tasks/{word}.d/runs/1.md, brief"

    def add_lesson(self, word):
        self.repo.engine("learn", "ddd", word, "--evidence", "/PROJECT.md")
        self.add_key(word, f"/specs/domain.md#{lesson_ids(self.repo.read('.add/specs/domain.md'))[word]}")
        return f"] {word}"

    def add_note(self, word):
        self.repo.append(LOG, f"- {word}\n")

    def add_key(self, word, value="kept"):
        self.repo.edit(f".add/tasks/{self.shared}.md", "\nscope:", f"\n{word}: {value}\nscope:")

    def add_tick(self, word):
        box = self.boxes.pop()
        self.repo.engine("check", "launch", str(box + 1), "--by", word)
        return f"[x] box{box}"

    def add_run(self, word):
        # Unlike add-git, the engine gives out a number that another branch has used.
        self.repo.run(f"/tasks/{self.shared}.md", **{word: "fail"})
        runs = (self.repo.path / f".add/tasks/{self.shared}.d/runs").iterdir()
        self.add_key(word, f"/tasks/{self.shared}.d/runs/{max(int(run.stem) for run in runs)}.md")
        return f"{word}: /tasks/"

    def has_unstamped_run(self):
        stamps = re.findall("act: run", self.repo.read(f".add/tasks/{self.shared}.md"))
        receipts = (self.repo.path / ".add/tasks").glob("*.d/runs/*.md")
        return len(stamps) != sum("src/shared/" in receipt.read_text(encoding="utf-8") for receipt in receipts)

    def untrue_citations(self):
        """For each citation that leads to other work than its own, what a warning about it would say."""
        shared = self.repo.read(f".add/tasks/{self.shared}.md")
        ids = lesson_ids(self.repo.read(".add/specs/domain.md"))
        warnings = []
        for word, lesson in re.findall(r"^(w\d+x): .*#(D\d+)$", shared, re.M):
            if ids.get(word) != lesson:
                warnings.append(f"cite {ids.get(word)}")
        for word, ref in re.findall(r"^(w\d+x): /(tasks/.*)$", shared, re.M):
            receipt = self.repo.path / ".add" / ref
            if not receipt.exists() or word not in receipt.read_text(encoding="utf-8"):
                warnings.append("receipt_missing")
        return warnings
