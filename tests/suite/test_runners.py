"""Each row of the table of runners, against the real program."""

import json
import os
import shlex
import shutil
import sys

import pytest
from support.ci_runners import run_action_step
from support.runners import NODE_IMPORT, PROJECTS

from add_git.source.finder import SourceTitles
from add_git.suite.command import Command
from add_git.suite.process import Usage
from add_git.suite.run import Suite

TASK = ".add/tasks/price.md"
LIMITS = Usage(120, 8 * 2**30)
PYTEST = shlex.join(PROJECTS["pytest"].command)


def rows(*names):
    quick = ("pytest", "unittest", "node")
    return [pytest.param(name, marks=[] if name in quick else [pytest.mark.rotated]) for name in names or PROJECTS]


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path_factory):
    go_cache = os.environ.get("GOCACHE") or str(tmp_path_factory.getbasetemp() / "go-cache")
    variables = {"GOTOOLCHAIN": "local", "GOPROXY": "off", "CGO_ENABLED": "0", "GOCACHE": go_cache}
    variables |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    variables["MAVEN_OPTS"] = f"-Dmaven.repo.local={os.environ.get('MAVEN_REPOSITORY')} -XX:TieredStopAtLevel=1"
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def write(repo, name):
    project = PROJECTS[name]
    if not shutil.which(project.command[0]):
        pytest.skip(f"{name} is not on PATH; .ci/run installs it")
    if name == "mvn" and "MAVEN_REPOSITORY" not in os.environ:
        pytest.skip("MAVEN_REPOSITORY is not set; .ci/run makes one")
    repo.write(".gitignore", "target\nCargo.lock\nnode_modules\n")
    for path, text in project.files.items():
        repo.write(path, text)
    return project


def suite_of(repo, words):
    return Suite(Command(words, [], str(repo.path)))


def start(suite, limits=None, **options):
    return suite.execute(suite.command, os.environ, SourceTitles, limits, **options)


@pytest.mark.parametrize("name", rows())
def test_plain_command_earns_a_pass_and_leaves_no_file(repo, name):
    project = write(repo, name)
    check = "test_doubles" if project.code.endswith(".py") else "doubles"
    repo.task("price")
    repo.drop_lines(TASK, "covers:")
    repo.edit(TASK, "## CHECKS\n", f"## CHECKS\n- {check} · covers: M1, R:NEGATIVE · it holds\n")
    repo.ok("freeze", "price")
    repo.commit()

    repo.ok("run", "price", "--", *project.command)
    repo.ok("gate", "price", "PASS")

    assert not repo.git("status", "--porcelain", "--", ":!.add").stdout
    [receipt] = repo.path.glob(".add/**/runs/*.md")
    assert shlex.join(project.command) in receipt.read_text()
    assert "add-git-results" not in receipt.read_text()


@pytest.mark.parametrize("name", rows())
def test_selection_failure_and_code_that_does_not_load(repo, name):
    project = write(repo, name)
    suite = suite_of(repo, project.command)

    whole = start(suite)
    assert whole.is_green
    assert suite.can_select
    assert any("other" in test.lower() for test in whole.results.tests)
    assert whole.results.files.get(project.doubles, "") == project.file

    selected = start(suite, LIMITS, only=[project.doubles], first_failure=True)
    assert selected.is_green
    assert selected.results.tests[project.doubles]
    assert not any("other" in test.lower() for test in selected.results.tests)

    assert not start(suite, only=[project.doubles.replace("oubles", "one")]).is_green

    repo.edit(project.code, "2 * n", "3 * n + 1")
    broken = start(suite, LIMITS, only=[project.doubles], first_failure=True)
    assert project.doubles in broken.results.failed
    assert not broken.results.did_not_load

    repo.edit(project.code, "3 * n + 1", "3 * * )")
    unloadable = start(suite, LIMITS, only=[project.doubles], first_failure=True)
    assert not unloadable.is_green
    assert unloadable.results.did_not_load


@pytest.mark.parametrize("name", rows("pytest", "unittest", "vitest", "mocha", "go"))
def test_no_test_passes_after_the_first_failure(repo, name):
    project = write(repo, name)
    repo.edit(project.code, "2 * n", "3 * n")
    words = [word for word in project.command if word != "./..."]

    results = start(suite_of(repo, words), first_failure=True).results

    assert project.doubles in results.failed
    assert not any(passed for test, passed in results.tests.items() if "stays" in test.lower())


@pytest.mark.parametrize("name", rows("vitest", "jest", "mocha", "node"))
def test_runner_behind_npm_test(repo, name):
    project = write(repo, name)
    scripts = {"test": "echo start && npm run unit", "unit": shlex.join(project.command)}
    repo.write("package.json", json.dumps({"scripts": scripts}))

    assert start(suite_of(repo, ["npm", "test"])).results.tests[project.doubles]


@pytest.mark.rotated
@pytest.mark.parametrize(("name", "wrapper"), [("pytest", "uv run --offline --no-project"), ("mocha", "npx --offline")])
def test_runner_behind_a_wrapper(repo, name, wrapper):
    project = write(repo, name)
    if not shutil.which(wrapper.split()[0]):
        pytest.skip(f"{wrapper.split()[0]} is not on PATH; .ci/run installs it")
    (repo.path / "node_modules/.bin").mkdir(parents=True)
    (repo.path / "node_modules/.bin" / name).symlink_to(shutil.which(name))

    run = start(suite_of(repo, [*wrapper.split(), name]), only=[project.doubles])

    assert run.results.tests == {project.doubles: True}


@pytest.mark.parametrize("name", rows("pytest", "mocha", "node", "go"))
def test_runner_within_a_shell_script(repo, name):
    project = write(repo, name)

    run = start(suite_of(repo, ["sh", "-c", f"cd . && {shlex.join(project.command)}"]))

    assert run.results.tests[project.doubles]


@pytest.mark.parametrize(
    "command",
    [f"env PYTHONPATH=. PYTEST_ADDOPTS=-ra {PYTEST}", f"sh -c 'PYTHONPATH=. {PYTEST}'"],
    ids=["env", "script"],
)
def test_pytest_whose_variables_the_command_sets(repo, command):
    project = write(repo, "pytest")

    assert start(suite_of(repo, shlex.split(command))).results.tests[project.doubles]


def test_report_that_pytest_is_configured_to_write_is_still_written(repo):
    project = write(repo, "pytest")
    repo.write("pytest.ini", "[pytest]\naddopts = --junitxml=out/report.xml\n")

    assert start(suite_of(repo, project.command)).results.tests[project.doubles]
    assert "test_doubles" in repo.read("out/report.xml")


def test_pytest_that_a_test_starts_is_no_part_of_the_run(repo):
    project = write(repo, "pytest")
    inner = [*project.command, "test_other.py"]
    repo.write("test_outer.py", f"import subprocess\ndef test_outer(): subprocess.run({inner!r}, check=True)\n")

    run = start(suite_of(repo, project.command), only=["test_outer::test_outer"])

    assert run.results.tests == {"test_outer::test_outer": True}


def test_selection_among_the_workers_of_pytest(repo):
    project = write(repo, "pytest")
    repo.write("test_other.py", "raise ImportError\n")

    run = start(suite_of(repo, [*project.command, "-p", "xdist.plugin", "-n1"]), only=[project.doubles])

    assert run.results.tests == {project.doubles: True}


@pytest.mark.parametrize("flags", [[], ["--test-reporter=junit", "--test-reporter-destination=report.xml"]])
def test_failure_of_a_parent_test_of_node(repo, monkeypatch, flags):
    write(repo, "node")
    monkeypatch.setenv("NODE_TEST_CONTEXT", "child-v8")
    test = 'require("node:test")("parent", async (t) => { await t.test("child", () => {}); throw new Error(); });\n'
    repo.write("a.test.js", test)

    results = start(suite_of(repo, ["node", "--test", *flags, "a.test.js"])).results

    assert results.failed
    assert results.reported().outcome("parent") == "did not pass"
    assert results.reported().outcome("child") == "passed"


def test_subtest_of_node_is_selected_with_its_parent(repo):
    write(repo, "node")
    repo.write("a.test.js", NODE_IMPORT + 'it("parent", (t) => t.test("child", () => {}));\nit("apart", () => {});\n')
    suite = suite_of(repo, ["node", "--test"])
    start(suite)

    tests = start(suite, only=["test::child"]).results.tests

    assert [test for test in tests if tests[test]] == ["test::child"]


@pytest.mark.rotated
def test_own_report_of_mocha_has_the_same_ids(repo):
    project = write(repo, "mocha")
    repo.edit(project.code, "2 * n", "3 * n")

    named = start(suite_of(repo, ["mocha", "--reporter", "xunit", "--reporter-option", "output=report.xml"]))

    assert named.reports
    assert named.results.tests == start(suite_of(repo, ["mocha"])).results.tests


@pytest.mark.parametrize("name", rows("vitest", "jest"))
@pytest.mark.parametrize("behind_npm", [False, True])
def test_snapshots_are_not_updated_on_broken_code(repo, name, behind_npm):
    project = write(repo, name)
    repo.edit(project.file, "assert.equal(double(3), 6)", "expect(double(3)).toMatchSnapshot()")
    words = [*project.command, "-u"]
    repo.write("package.json", json.dumps({"scripts": {"test": shlex.join(words)}}))
    suite = suite_of(repo, ["npm", "test"] if behind_npm else words)
    assert start(suite).is_green
    repo.edit(project.code, "2 * n", "3 * n")

    assert project.doubles in start(suite, LIMITS).results.failed


@pytest.mark.rotated
def test_go_prints_what_it_usually_does(repo, capfd):
    project = write(repo, "go")
    repo.edit(project.code, "2 * n", "3 * n")

    start(suite_of(repo, project.command))

    shown = capfd.readouterr().out
    assert "--- FAIL: TestDoubles" in shown
    assert "not six" in shown
    assert "ok  \tshop/other" in shown
    assert "TestStays" not in shown
    assert '"Action"' not in shown


@pytest.mark.rotated
def test_go_vet_does_not_judge_broken_code(repo):
    project = write(repo, "go")
    repo.edit(project.code, "return 2 * n", "if n != 1 || n != 2 {\n\t\treturn 2 * n\n\t}\n\treturn 0")
    suite = suite_of(repo, project.command)

    assert not start(suite).is_green
    assert start(suite, LIMITS).is_green


@pytest.mark.rotated
def test_output_of_a_rust_test_is_not_taken_for_its_result(repo):
    project = write(repo, "cargo")
    repo.edit(project.code, "    2 * n", '    println!("ok");\n    3 * n')
    repo.edit(project.code, "fn stays() {}", 'fn stays() { println!("hello"); }')

    run = start(suite_of(repo, [*project.command, "--lib", "--", "--nocapture", "--test-threads=1"]))

    assert run.results.tests == {"tests::doubles": False, "tests::stays": True}


def test_colour_codes_in_a_report(repo):
    repo.write("written", '<testsuite><testcase name="a"/><system-out>\x1b[32mok&#x1B;[0m</system-out></testsuite>')

    run = start(Suite(Command(["cp", "written", "report.xml"], ["report.xml"], str(repo.path))))

    assert run.results.tests == {"a": True}


def test_selection_is_ignored_by_a_command_that_is_not_in_the_table(repo):
    suite = suite_of(repo, [sys.executable, "-c", "pass"])

    assert not suite.can_select
    assert start(suite, only=["a::b"], first_failure=True).is_green


@pytest.mark.parametrize(
    ("name", "test"),
    [
        ("pytest", "pytest -q -k 'not slow'\n"),
        pytest.param("pytest", "echo $HOME\npytest \\\n  -q\n", marks=pytest.mark.rotated),
        pytest.param("jest", "npm test", marks=pytest.mark.rotated),
        pytest.param("go", "go test ./...", marks=pytest.mark.rotated),
        pytest.param("cargo", "cargo test", marks=pytest.mark.rotated),
    ],
)
def test_the_actions_command_gives_results_and_single_tests(empty, name, test):
    project = write(empty, name)
    empty.write("package.json", json.dumps({"scripts": {"test": "jest --runInBand"}}))
    # This takes the place of add-git, to show the words that the action gives it.
    empty.script("../add-git/bin/python", """printf '%s\\0' "$@" """)
    words = run_action_step(empty, "Prove", ADD_GIT_TEST=test).stdout.split("\0")[:-1]
    suite = suite_of(empty, words[words.index("--") + 1 :])

    whole = start(suite)
    selected = start(suite, only=[project.doubles])

    assert any("other" in test.lower() for test in whole.results.tests)
    assert selected.results.tests[project.doubles]
    assert not any("other" in test.lower() for test in selected.results.tests)
