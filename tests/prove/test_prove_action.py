"""The step of the GitHub action that runs `prove`."""

import shlex

import pytest
from support.ci_runners import run_action_step
from support.proved import HOLLOW, PRICE_TESTS, SMALL_RUNNER, build_price

RUNNER = shlex.join(SMALL_RUNNER)


def run_step(repo, **inputs):
    given = {f"ADD_GIT_{name.upper()}": value for name, value in inputs.items()}
    return run_action_step(repo, "Prove", ADD_GIT_BASE="main", **given)


@pytest.mark.parametrize(("tests", "code"), [(PRICE_TESTS, 0), (HOLLOW.format("assert True"), 1)])
def test_it_annotates_and_adds_the_table_to_the_summary(project, tests, code):
    build_price(project, tests=tests)
    project.write("../summary", "## verify\n")

    result = run_step(project, test=f"{RUNNER} {{tests}} --junitxml=report.xml")

    assert result.code == code
    assert ("title=checks_hollow" in result.stdout) == bool(code)
    assert project.read("../summary").startswith("## verify\n## add-git prove")
    assert "| `test_price_rounds` | passed |" in project.read("../summary")


def test_bash_runs_the_whole_command_as_it_is_written(project):
    build_price(project)
    command = f"""word='a  "b" $c'\necho "$word" >> {project.path.parent}/said && {RUNNER} | cat"""

    result = run_step(project, test=command, junit="none.xml\nreport.xml\n", only="tests")

    assert result.code == 0
    assert set(project.read("../said").splitlines()) == {'a  "b" $c'}
