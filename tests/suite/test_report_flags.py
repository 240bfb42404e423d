"""Finding the report in a runner's flags."""

import shlex

import pytest

from add_git.suite.command import report_paths


@pytest.mark.parametrize(
    ("command", "report"),
    [
        ("pytest --junit-xml=r.xml", "r.xml"),
        ("pytest --junitxml 'my report.xml'", "my report.xml"),
        ("gotestsum --junitfile r.xml", "r.xml"),
        ("phpunit --log-junit r.xml", "r.xml"),
        ("vitest --outputFile.junit=r.xml", "r.xml"),
        ("mocha --reporter-options mochaFile=r.xml", "r.xml"),
        ("mocha --reporter-options toConsole=true,mochaFile=r.xml,includePending=true", "r.xml"),
        ("node --test-reporter-destination=stdout --test-reporter-destination r.xml", "r.xml"),
        ("ctest --output-junit r.xml --test-dir build", "build/r.xml"),
        ("dotnet test --logger 'junit;LogFilePath=r.xml'", "r.xml"),
        ("jest --reporters=jest-junit", "junit.xml"),
        ("env JEST_JUNIT_OUTPUT_DIR=out jest --reporters jest-junit", "out/junit.xml"),
    ],
)
def test_the_report_is_found_in_a_command_and_in_a_shell_script(command, report):
    assert report_paths(shlex.split(command)) == [report]
    assert report_paths(["sh", "-c", f"make && {command}"]) == [report]
