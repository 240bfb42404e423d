"""Real runners: a test is named by its title, and one that never ran is not credited."""

import shutil
import sys
from pathlib import Path

import pytest
from support.process import execute

TASK = ".add/tasks/price.md"
SCRIPT = """\
describe("shop", () => {
  describe("price", () => {
    it("returns [] for none", () => {});
    it("is never negative", () => {});
    it.todo("rounds down");
    it.skip("rounds up", () => {});
  });
  it("returns [] for none", () => {});
});
"""
OUTCOMES = {
    "returns [] for none": "passed",
    "price > is never negative": "passed",
    "rounds down": "did not pass",
    "rounds up": "did not pass",
    "negative": "was not reported",
}
COMMANDS = {
    "jest": ["jest", "--config={}", "--runInBand", "--no-cache", "--cacheDirectory=../cache", "--reporters=jest-junit"],
    "vitest": ["vitest", "run", "--globals", "--no-cache", "--reporter=junit", "--outputFile=junit.xml"],
}


@pytest.mark.parametrize("runner", COMMANDS)
def test_a_javascript_runner(repo, runner):
    program = shutil.which(runner)
    if not program:
        pytest.skip(f"{runner} is not on PATH; .ci/run installs it")
    repo.write(".gitignore", "node_modules\njunit.xml\n")
    (repo.path / "node_modules").mkdir()
    (repo.path / "node_modules/jest-junit").symlink_to(Path(program).parent.parent / "jest-junit")
    repo.write("package.json", "{}")
    repo.write("app/[id]/price.test.js", SCRIPT)
    repo.task("price")
    checks = "".join(f"- {name} · covers: M1, R:NEGATIVE · it holds\n" for name in OUTCOMES)
    repo.drop_lines(TASK, "covers:")
    repo.edit(TASK, "## CHECKS\n", f"## CHECKS\n{checks}")
    repo.ok("freeze", "price")

    repo.ok("run", "price", "--", *COMMANDS[runner])

    shown = repo.ok("status", "price").stdout
    for name, outcome in OUTCOMES.items():
        assert f"  {name}: {outcome}" in shown


def test_pytest_that_only_sets_up_passes_no_test(tmp_path):
    (tmp_path / "test_a.py").write_text("def test_x(): assert False\n")

    execution = execute([sys.executable, "-m", "pytest", "--setup-only", "--junitxml=r.xml"], cwd=str(tmp_path))

    assert execution.results.tests == {"test_a::test_x": False}


def test_a_dry_run_of_mocha_passes_no_test(tmp_path):
    (tmp_path / "written").write_text('<testsuite tests="1"><testcase name="rounds"/></testsuite>')

    execution = execute(["sh", "-c", "cp written r.xml", "mocha", "--dry-run"], ["r.xml"], str(tmp_path))

    assert execution.results.tests == {"rounds": False}
