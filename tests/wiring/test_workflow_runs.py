"""The written workflows and the action, under the programs that run them on one machine."""

import shlex

import pytest
from support.ci_runners import ACTION, WORKFLOWS, install_workflow, run_workflow
from support.proved import HOLLOW, PRICE, PRICE_TESTS, REPORT, SMALL_RUNNER, build_price, land

pytestmark = pytest.mark.rotated

ODD_WORDS = ["${{ github.sha }}", "$HOME 'a' \"b\" `c`", "x: #y\nz", "$[[ inputs.a ]]"]
WITH_THE_ACTION = f"""\
on: [pull_request]
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: {{ fetch-depth: 0 }}
      - uses: {ACTION}
        with:
          test: pytest -q
"""


def run_pull_request(project, host, **options):
    origin = project.with_origin()
    project.git("push", "-q", "origin", "work")
    return run_workflow(origin.clone("ci", "--branch=work"), host, "work", **options)


@pytest.mark.parametrize("host", WORKFLOWS)
def test_the_workflow_passes_honest_work_and_gives_the_command_its_words(project, source, host):
    said = project.path.parent / "said"
    script = f"""printf '%s\\0' "$@" > {said}; {shlex.join([*SMALL_RUNNER, REPORT])}"""
    install_workflow(project, host, source, "sh", "-c", script, "sh", *ODD_WORDS)
    land(project)
    build_price(project)

    result = run_pull_request(project, host)

    assert result.code == 0, result.output
    assert said.read_text().split("\0")[:-1] == ODD_WORDS
    assert "command not found" not in result.output


@pytest.mark.parametrize("host", WORKFLOWS)
def test_the_workflow_fails_a_false_done(project, source, host):
    install_workflow(project, host, source, *SMALL_RUNNER, REPORT)
    land(project)
    build_price(project, tests=HOLLOW.format("assert True"))

    result = run_pull_request(project, host)

    assert result.code == 1
    assert "checks_hollow" in result.output


@pytest.mark.parametrize("host", ["github", "gitlab"])
def test_the_workflow_fails_code_that_changed_after_its_gate(project, source, host):
    project.write(".add-git.yaml", "policy: required\n")
    install_workflow(project, host, source, *SMALL_RUNNER, REPORT)
    land(project)
    build_price(project)
    project.append("price.py", "UNTESTED = 1\n")
    project.commit()

    result = run_pull_request(project, host)

    assert result.code == 1
    assert "changed_after_gate" in result.output


def test_the_action_fails_a_false_done(project, source):
    project.write(WORKFLOWS["github"], WITH_THE_ACTION)
    land(project)
    build_price(project, tests=HOLLOW.format("assert True"))

    result = run_pull_request(project, "github", action=source)

    assert result.code == 1
    assert "checks_hollow" in result.output


def test_the_action_proves_honest_work_where_there_is_no_bundle(project, source):
    project.write(WORKFLOWS["github"], WITH_THE_ACTION)
    project.remove(".add")
    land(project)
    project.write("price.py", PRICE)
    project.write("tests/test_price.py", PRICE_TESTS)
    project.commit()

    result = run_pull_request(project, "github", action=source)

    assert result.code == 0, result.output
    assert "nothing was verified" in result.output
    assert "4 passed" in result.output
