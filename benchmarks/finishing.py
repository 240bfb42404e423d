"""What `finish` costs beyond the tests' own time, in a repository of 1,000 tasks."""

import subprocess
from pathlib import Path

from benchmarks import generate
from benchmarks.generate import add_git, git
from benchmarks.measure import measure
from benchmarks.tables import print_table

TASKS = 1000
CODE = "def price(cents):\n    return cents // 100\n"
TESTS = "from price import price\n\n\ndef test_rounds():\n    assert price(199) == 1\n"

# It stands for a suite that costs nothing: it passes on this code alone, and reports the checks of every done task.
RUNNER = """\
cmp -s price.py "$0/price.py" && exec cp "$0/green.xml" report.xml
cp "$0/red.xml" report.xml
exit 1
"""


def report(scratch: Path) -> None:
    rows = []
    for sources in (2000, generate.SOURCES):
        repo = prepare(scratch, sources)
        cost = measure(repo, "add-git", "finish", *runner(scratch), before=Unfinished(repo).restore)
        rows.append([f"{sources:,}", f"{cost.ms:,.0f} ms ({cost.imports:.1f}×), {cost.mb:.0f} MB"])
    print_table(["Source files", "`finish`, beside the import"], rows)


def prepare(scratch: Path, sources: int) -> Path:
    """A repository with the hooks installed, on the branch of a task that has just been started."""
    files = [*generate.bundle(TASKS, sources), (".gitignore", "report.xml\n")]
    repo = generate.build(scratch / f"finish-{sources}", [files])
    add_git(repo, "install")
    add_git(repo, "sync")
    git(repo, "add", "--all")
    git(repo, "commit", "-q", "--no-verify", "-m", "Adopt add-git")
    plan = ["--scope", "price.py", "--scope", "test_price.py", "--rule", "it rounds down => test_rounds"]
    add_git(repo, "start", "price", "--here", *plan)
    return repo


def runner(scratch: Path) -> list[str]:
    """The options and the command that `finish` is given."""
    folder = scratch / "finish-runner"
    folder.mkdir(exist_ok=True)
    names = [generate.test_name(task, rule) for task in range(TASKS) for rule in range(generate.RULES)]
    others = "".join(f'<testcase classname="tests.t" name="{name}"/>' for name in names)
    for name, outcome in (("green.xml", ""), ("red.xml", "<failure/>")):
        own = f'<testcase classname="test_price" name="test_rounds">{outcome}</testcase>'
        (folder / name).write_text(f"<testsuite>{others}{own}</testsuite>")
    (folder / "price.py").write_text(CODE)
    return ["--junit", "report.xml", "--", "sh", "-c", RUNNER, str(folder)]


class Unfinished:
    """The task with its work uncommitted. The code differs each time, so that no remembered proof serves."""

    def __init__(self, repo: Path) -> None:
        self._repo = repo
        self._plan = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repo, text=True).strip()
        self._attempts = 0

    def restore(self) -> None:
        self._attempts += 1
        git(self._repo, "reset", "-q", "--hard", self._plan)
        code = CODE.replace("100", str(100 + self._attempts))
        (self._repo / "price.py").write_text(code)
        (self._repo.parent / "finish-runner/price.py").write_text(code)
        (self._repo / "test_price.py").write_text(TESTS)
