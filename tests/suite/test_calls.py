"""The runner is found in a command as people type it."""

import json
import shlex

import pytest

from add_git.suite.calls import find_call

SCRIPTS = {
    "test": "cross-env A=b jest",
    "unit": "tsc && vitest run",
    "piped": "mocha | tee log",
    "loop": "npm run loop",
}
RUNNERS = {
    "pytest -q": "pytest",
    ".venv/bin/python3.12 -X dev -m pytest": "pytest",
    "uv run --with pytest python -m unittest": "unittest",
    "poetry run pytest": "pytest",
    "python -m coverage run -m pytest": "pytest",
    "env A=b timeout 60 pytest": "pytest",
    "bash -ec 'cd app && pytest'": "pytest",
    "npx -y vitest@3 run": "vitest",
    "node_modules/.bin/mocha": "mocha",
    "node --experimental-vm-modules node_modules/jest/bin/jest.js": "jest",
    "npm test": "jest",
    "npm run -s unit": "vitest",
    "pnpm unit": "vitest",
    "yarn mocha": "mocha",
    "node --import tsx --test": "node",
    "go test ./...": "go",
    "cargo +nightly test": "cargo",
    "./mvnw -q clean test": "mvn",
    "npm run loop": "",
    "npm run absent": "",
    "npm --prefix app test": "",
    "docker run image pytest": "",
    "env -i pytest": "",
    "python script.py pytest": "",
    "make test": "",
    "go vet ./...": "",
    "cargo nextest run": "",
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": SCRIPTS}))
    return str(tmp_path)


@pytest.mark.parametrize(("command", "runner"), RUNNERS.items())
def test_runner_is_found(project, command, runner):
    assert find_call(shlex.split(command), project).runner == runner


@pytest.mark.parametrize(
    ("command", "before_flags"),
    [
        ("npm test", ["--"]),
        ("npm test -- a", ()),
        ("yarn test", ()),
        ("npm run piped", None),
        ("sh -c jest", None),
        ("""sh -c 'jest "$@"' sh""", ()),
    ],
)
def test_how_flags_reach_the_runner(project, command, before_flags):
    assert find_call(shlex.split(command), project).before_flags == before_flags


@pytest.mark.parametrize("script", ["go vet ./... && go test ./...", "go test $(go list ./...)"])
def test_go_beside_another_program_is_not_alone(project, script):
    assert not find_call(["sh", "-c", script], project).is_alone
