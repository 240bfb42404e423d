"""A team's honest week under `policy: required`, through real git and the installed hooks.

Each piece of work is a generator that yields between its steps, and a seed decides whose turn it is. A block is right
only if the task's code differs from what its tests last saw, or if the change takes a done task's work away.
"""

import random
import shutil
from collections import Counter

from support.repo import Repo
from support.week_checkout import Checkout, Fault, code_path

LANES = ("price", "tax", "fee", "tip", "fare")
DROPPED = "toll"
WAYS = ("land", "merge", "rebase", "squash", "queue")
MISHAPS = ("formatter", "review", "hotfix", "handover", "none")
LOG = "CHANGELOG.md"
CODE = "".join(f"LINE_{number} = 0\n" for number in range(20))
TESTS = """\
from src.{slug} import code


def test_{slug}_rounds():
    assert code.LINE_1 == "built"


def test_{slug}_negative():
    assert code.LINE_5 == 0
"""
SETTINGS = f"""\
policy: required
compiled: trunk
shared: [{LOG}]
waivers:
  - {{ code: undeclared_sensitive, path: requirements/*.txt, reason: a bot updates them }}
"""


class Figures(Counter):
    folder = None


def start(folder):
    """A lead's clone with the week's tasks frozen, its origin, a teammate's clone, and the host's."""
    lead = Repo(folder / "lead")
    lead.path.mkdir(parents=True)
    lead.git("init", "-q")
    lead.ok("init")
    lead.write(".add-git.yaml", SETTINGS)
    lead.write(".gitignore", "__pycache__/\nreport.xml\n")
    lead.write(LOG, "# Changes\n\n- the first release\n")
    lead.write("requirements/dev.txt", "a==1\n")
    lead.ok("install")
    lead.commit("Adopt add-git")
    lead.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ requirements/ ]")
    for slug in (*LANES, DROPPED):
        lead.task(slug, scope=f"[ src/{slug}, tests/test_{slug}.py, {LOG} ]")
        lead.edit(f".add/tasks/{slug}.md", "- test_", f"- test_{slug}_")
        lead.write(code_path(slug), CODE)
        lead.ok("freeze", slug)
    lead.commit("Plan the week")
    origin = lead.with_origin()
    origin.clone("teammate").ok("install")
    origin.clone("host")
    for name in ("lead", "teammate", "host"):
        Repo(folder / name).git("remote", "set-url", "origin", origin.path)


def play(template, folder, seed):
    """The week's figures, and its fault if it had one."""
    shutil.copytree(template, folder, symlinks=True)
    week = Week(folder, seed)
    try:
        week.play()
    except Fault as fault:
        week.figures[fault.kind] += 1
        return week.figures, fault
    return week.figures, None


class Week:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.figures = Figures(weeks=1)
        self.figures.folder = folder
        self.lead, self.teammate, self.host = (
            Checkout(folder / name, self.figures) for name in ("lead", "teammate", "host")
        )
        for clone in (self.lead, self.teammate, self.host):
            clone.git("remote", "set-url", "origin", folder / "lead-origin.git")
        self.landings = {}
        """For each task that has landed: the trunk before and after."""
        self.reverted = None

    def play(self):
        ways = self.random.sample(WAYS, len(WAYS))
        mishaps = self.random.sample(MISHAPS, len(MISHAPS))
        work = [self.task(*plan) for plan in zip(LANES, ways, mishaps, strict=True)]
        work += [self.bot(), self.dropped_task(), self.revert()]
        while work:
            turn = self.random.choice(work)
            if next(turn, "ended") == "ended":
                work.remove(turn)
        self.close()

    # The pieces of work

    def task(self, slug, way, mishap):
        home = self.lead
        lane = self.open_lane(home, slug)
        lane.edit(code_path(slug), "LINE_1 = 0", "LINE_1 = 'built'")
        lane.edit(LOG, "# Changes\n\n", f"# Changes\n\n- {slug}\n")
        if mishap == "handover":
            lane.save("Half of it")
            lane.push("HEAD")
            yield
            home = self.teammate
            lane = self.open_lane(home, slug)
        elif self.random.random() < 0.3:
            lane.save("A first draft")
        yield

        lane.write(f"tests/test_{slug}.py", TESTS.format(slug=slug))
        lane.finish()
        if mishap == "formatter":
            lane.edit(code_path(slug), "'built'", '"built"')
            lane.save("Format it", may_block=True)
        yield

        if mishap == "review":
            lane.edit(code_path(slug), "LINE_5 = 0", "LINE_5 = 'as the reviewer asks'")
            lane.edit(f"tests/test_{slug}.py", "== 0", "== 'as the reviewer asks'")
            lane.save("Answer the review")
        if mishap == "hotfix":
            self.hotfix(slug)
        yield

        if way == "land":
            self.land(home, lane)
        else:
            yield from self.pull_request(lane, way)
        self.figures["tasks"] += 1
        in_the_lane = lane.runs.count(str(lane.path))
        self.figures["runs"] += len(lane.runs)
        self.figures["runs in a lane"] += in_the_lane
        if in_the_lane > 1 and mishap in ("none", "handover"):
            raise Fault("needless runs", f"{slug} took {in_the_lane} runs in its lane by {way}")

    def hotfix(self, slug):
        branch = self.branch_of_trunk(f"hotfix/{slug}")
        branch.edit(code_path(slug), "LINE_19 = 0", "LINE_19 = 'urgent'")
        branch.save("A hotfix")
        self.merge_at_once(branch)

    def bot(self):
        yield
        self.host.git("fetch", "-q")
        self.host.git("switch", "-qC", "dependabot/a", "origin/main")
        self.host.write("requirements/dev.txt", "a==2\n")
        self.host.commit("Bump a")
        self.merge_at_once(self.host)

    def dropped_task(self):
        yield
        lane = self.open_lane(self.lead, DROPPED)
        lane.require(lane.add_git("drop", DROPPED, "--reason", "not needed"), "wrong blocks")
        lane.save("Drop it")
        yield
        self.merge_at_once(lane)

    def revert(self):
        while not self.landings:
            yield
        yield
        self.reverted = self.random.choice(sorted(self.landings))
        before, after = self.landings[self.reverted]
        branch = self.branch_of_trunk(f"revert-{self.reverted}", self.reverted)
        # Like a host's revert button, this undoes the whole landing, its record included.
        whole = branch.git("commit-tree", f"{after}^{{tree}}", "-p", before, "-m", "The landing").stdout.strip()
        branch.git("revert", "--no-commit", whole, check=False)
        branch.git("checkout", "HEAD", "--", LOG)
        branch.require(branch.add_git("resolve"), "failed cures")
        branch.save(f"Revert {self.reverted}", may_block=True)
        self.merge_at_once(branch, may_block=True)

    # Checkouts

    def open_lane(self, home, slug):
        self.pull(home)
        opened = home.require(home.add_git("start", slug, "--format", "json"), "wrong blocks")
        return Checkout(opened.json["path"], self.figures, slug)

    def branch_of_trunk(self, name, slug=""):
        self.lead.git("fetch", "-q")
        path = self.figures.folder / name.replace("/", "-")
        self.lead.git("worktree", "add", "-q", "--no-track", "-b", name, path, "origin/main")
        return Checkout(path, self.figures, slug)

    def pull(self, home):
        home.git("fetch", "-q")
        if home.rev("main") != home.rev("origin/main"):
            home.git("merge", "-q", "--ff-only", "origin/main")

    # Ways to the trunk

    def land(self, home, lane):
        self.pull(home)
        before = home.rev("main")
        slug = lane.slug
        attempt = home.require(home.add_git("land", slug, "--", *lane.test_command()), "wrong blocks")
        if not lane.tests_saw(home.read(code_path(slug))):
            raise Fault("false passes", attempt.output)
        home.push("main")
        self.landings[slug] = (before, home.rev("main"))

    def pull_request(self, lane, way):
        if way == "queue":
            self.until_green(lane, "merge")
            yield
        self.until_green(lane, way)
        if not lane.tests_saw(self.host.read(code_path(lane.slug))):
            raise Fault("false passes", f"{lane.slug} passed by {way}")
        self.landings[lane.slug] = (self.host.rev("origin/main"), self.host.rev())
        self.move_trunk()

    def merge_at_once(self, branch, *, may_block=False):
        verdict = self.check(branch, self.random.choice(["merge", "squash"]))
        if verdict.code:
            branch.answer(verdict.output, may_block)
            branch.save("Mend the record")
            branch.require(self.check(branch, "squash"), "failed cures")
        self.move_trunk()

    def until_green(self, lane, way):
        verdict = self.check(lane, way)
        if not verdict.code:
            return
        lane.answer(verdict.output, not lane.tests_saw(self.host.read(code_path(lane.slug))))
        if lane.dirty:
            raise Fault("failed cures", f"it left uncommitted work:\n{lane.dirty}")
        lane.require(self.check(lane, way), "failed cures")

    def check(self, branch, way):
        """Push the branch, let the host join it to the trunk, and give CI's verdict on that."""
        name = branch.git("branch", "--show-current").stdout.strip()
        branch.push("--force", name)
        if not self.host_joins(name, way):
            branch.git("fetch", "-q")
            branch.join("rebase" if way == "rebase" else "merge", "origin/main")
            branch.push("--force", name)
            assert self.host_joins(name, way)
        # A queue's commit is on no branch of the author's.
        options = [] if way == "queue" else ["--branch", name]
        options += self.random.choice([[], ["--new"]])
        return self.host.add_git("verify", "--rev", "HEAD", "--base", "origin/main", *options)

    def host_joins(self, name, way):
        """The host has no hooks and no driver. False if it meets a conflict."""
        host = self.host
        host.git("fetch", "-q")
        if way == "rebase":
            host.git("switch", "-q", "--detach", f"origin/{name}")
            joined = host.git("rebase", "origin/main", check=False)
        else:
            host.git("switch", "-q", "--detach", "origin/main")
            joined = host.git("merge", "--no-ff" if way == "merge" else "--squash", f"origin/{name}", check=False)
        if joined.code:
            host.git("rebase", "--abort", check=False)
            host.git("reset", "-q", "--hard")
        elif way in ("squash", "queue"):
            host.commit(f"{name} (#1)")
        return not joined.code

    def move_trunk(self):
        """CI judges the push to the trunk too, and a job recompiles."""
        host = self.host
        before = host.rev("origin/main")
        host.push("HEAD:main")
        host.require(host.add_git("verify", "--rev", "HEAD", "--base", before), "wrong blocks")
        host.ok("sync")
        if host.dirty:
            host.commit("Recompile the bundle")
            host.push("HEAD:main")

    def close(self):
        lead = self.lead
        for home in (lead, self.teammate):
            self.pull(home)
            home.require(home.add_git("lane", "--prune"), "wrong blocks")
            left = home.git("branch", "--list", "--format=%(refname:short)", "task/*").stdout.split()
            # A task that was reverted is open again, so its lane may stay.
            if set(left) - {f"task/{self.reverted}"}:
                raise Fault("lanes left", home.add_git("lane", "--list").output)
        lead.require(lead.add_git("verify", "--history"), "wrong blocks")
        missing = [slug for slug in LANES if lead.read(LOG).count(f"- {slug}\n") != 1]
        if missing:
            raise Fault("losses", lead.read(LOG))
