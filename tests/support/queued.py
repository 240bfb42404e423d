"""A project whose lanes have real tests, for the merge queue. Each task writes one module and one test file."""

from support.proved import REPORT, SMALL_RUNNER
from support.repo import Repo

SUITE = [*SMALL_RUNNER, REPORT]
JSON = ("--format", "json")
# One module may be heavy, and two may not.
WEIGHT_TEST = """\
import glob


def test_weight():
    assert sum("HEAVY" in open(path).read() for path in glob.glob("src/*.py")) < 2


def test_nothing_is_broken():
    assert not any("BROKEN" in open(path).read() for path in glob.glob("src/*.py"))
"""


def start(repo):
    repo.ok("init")
    repo.ok("install")
    repo.write(".gitignore", "__pycache__/\nreport.xml\n.env\n")
    repo.write("tests/test_weight.py", WEIGHT_TEST)
    return repo


def plan(repo, slug, *signing, also="", **keys):
    repo.task(slug, source=False, scope=f"[ src/{slug}.py, tests/test_{slug}.py{also and ', '}{also} ]", **keys)
    repo.edit(f".add/tasks/{slug}.md", "- test_", f"- test_{slug}_")
    repo.ok("freeze", slug, *signing)


def files_of(slug, code="", check="VALUE == 1"):
    tests = "".join(f"\n\ndef test_{slug}_{name}():\n    assert {check}\n" for name in ("rounds", "negative"))
    return {f"src/{slug}.py": f"VALUE = 1\n{code}\n", f"tests/test_{slug}.py": f"from src.{slug} import VALUE\n{tests}"}


def own_tests(slug):
    return [*SMALL_RUNNER, f"tests/test_{slug}.py", REPORT]


def open_lane(repo, slug):
    return Repo(repo.ok("lane", slug, *JSON).json["path"])


def finish(lane, slug, *signing, code="", check="VALUE == 1"):
    """Only the task's own tests are run, so the lane may break the suite."""
    for path, text in files_of(slug, code, check).items():
        lane.write(path, text)
    lane.ok("run", slug, "--", *own_tests(slug))
    lane.ok("gate", slug, "PASS", *signing)
    lane.commit(f"Build {slug}", hooks=False)
    return lane


def gated_lanes(repo, *slugs, **code):
    """Plan these tasks on the trunk, and finish each in its lane."""
    for slug in slugs:
        plan(repo, slug)
    repo.commit("Plan", hooks=False)
    return [finish(open_lane(repo, slug), slug, code=code.get(slug, "")) for slug in slugs]


def land_all(repo, *options, command=SUITE):
    return repo.add_git("land", "--all", *JSON, *options, "--", *command)


def held(result):
    return {each["task"]: each["reason"] for each in result.json["held"]}


def trunk_positions(repo):
    """Every commit that main has pointed to, the newest first."""
    return repo.git("reflog", "show", "--format=%H", "main").stdout.split()


def red_positions(repo):
    """Those of them at which the suite fails."""
    checkout = repo.clone("judge")
    red = []
    for commit in trunk_positions(repo):
        checkout.git("checkout", "-q", commit)
        if checkout.sh(SUITE[0], "-B", *SUITE[1:], check=False).code:
            red.append(commit)
    return red
