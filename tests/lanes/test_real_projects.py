"""A lane is opened, proven and landed in real projects, with no set-up and never on the main checkout's code."""

import json
import os
import shutil
import sys

import pytest
from support.proved import PRICE, PRICE_TESTS, REPORT, SMALL_RUNNER, noticed, plan
from support.queued import JSON, open_lane

IGNORED = "__pycache__/\nreport.xml\n.venv/\n*.egg-info/\nnode_modules/\ntarget/\n"
RUNNER = SMALL_RUNNER[-1]

PYPROJECT = """\
[project]
name = "price"
version = "1"

[build-system]
requires = []
build-backend = "{}"
"""
NODE_PRICE = "exports.price = function (euros) {\n  return Math.max(Math.floor(euros), 0);\n};\n"
NODE_TESTS = """\
const assert = require("node:assert");
const { test } = require("node:test");
const { price } = require("price");

test("test_price_rounds", () => assert.equal(price(1.9), 1));
test("test_price_negative", () => assert.equal(price(-1), 0));
"""
RUST_PRICE = "pub fn price(euros: i32) -> i32 {\n    euros.max(0)\n}\n"
RUST_TESTS = "fn main() {\n    assert_eq!(price::price(-1), 0);\n    assert_eq!(price::price(2), 2);\n}\n"
CARGO_TOML = """\
[package]
name = "price"
version = "1.0.0"
edition = "2021"

[[test]]
name = "price"
harness = false
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def home(empty):
    empty.ok("init")
    empty.ok("install")
    empty.write(".gitignore", IGNORED)
    return empty


def contents(folder):
    files = [path for path in folder.rglob("*") if "__pycache__" not in path.parts]
    return {path: (path.resolve(), path.is_file() and path.read_bytes()) for path in files}


def build_in_a_lane(home, source, command):
    """The main checkout has code that passes. The lane first has wrong code, and then a refactoring of it."""
    home.commit("Plan price", hooks=False)
    code = home.read(source)
    lane = open_lane(home, "price")

    lane.write(source, code.replace("0)", "5)"))
    wrong = lane.add_git("run", "price", "--", *command)
    assert wrong.code != 0, wrong.output
    assert (lane.path / ".add/tasks/price.d/runs/1.md").exists(), wrong.output

    lane.write(source, code.replace("euros", "amount"))
    lane.ok("run", "price", "--", *command)
    lane.ok("gate", "price", "PASS")
    lane.commit("Build price", hooks=False)
    return lane


def prove_and_land(home, lane, source, command):
    proof = lane.ok("prove", "--base", "main", *JSON, "--", *command)
    assert noticed(proof) == [f"emptying price in {source}"] * 2

    home.ok("land", "price", "--", *command)
    assert "amount" in home.read(source)
    assert home.dirty == ""


def python_project(home, backend):
    home.write("pyproject.toml", PYPROJECT.format(backend))
    home.write("src/price/__init__.py", PRICE)
    home.write("tests/test_price.py", PRICE_TESTS)
    plan(home, "price", kind="refactor", scope="[ src, tests ]")
    return "src/price/__init__.py"


@pytest.mark.skipif("SETUPTOOLS" not in os.environ, reason="SETUPTOOLS does not name a folder with setuptools")
def test_an_editable_install_of_a_src_folder(home, tmp_path, monkeypatch):
    source = python_project(home, "setuptools.build_meta")
    venv = tmp_path / "venv"
    home.sh(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "--disable-pip-version-check"]
    with_setuptools = {**os.environ, "PYTHONPATH": os.environ["SETUPTOOLS"]}
    home.sh(*pip, "install", "--no-index", "--no-build-isolation", "-e", ".", env=with_setuptools)
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)
    installed = contents(venv)
    command = ["python", RUNNER, REPORT]

    lane = build_in_a_lane(home, source, command)
    prove_and_land(home, lane, source, command)

    assert contents(venv) == installed


@needs("uv")
def test_uv_run(home, tmp_path, monkeypatch):
    source = python_project(home, "uv_build")
    home.edit("pyproject.toml", "requires = []", 'requires = ["uv_build"]')
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_PYTHON", os.path.realpath(sys.executable))
    home.sh("uv", "sync")
    installed = contents(home.path / ".venv")
    command = ["uv", "run", "python", RUNNER, REPORT]

    lane = build_in_a_lane(home, source, command)
    prove_and_land(home, lane, source, command)

    assert contents(home.path / ".venv") == installed


@needs("npm")
def test_an_npm_workspace(home, tmp_path, monkeypatch):
    source = "packages/price/index.js"
    script = "node --test-reporter=junit --test-reporter-destination=report.xml tests/price.test.js"
    home.write("package.json", json.dumps({"workspaces": ["packages/*"], "scripts": {"test": script}}))
    home.write("packages/price/package.json", json.dumps({"name": "price", "version": "1.0.0"}))
    home.write(source, NODE_PRICE)
    home.write("tests/price.test.js", NODE_TESTS)
    plan(home, "price", kind="refactor", scope="[ packages, tests ]")
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "cache"))
    monkeypatch.setenv("npm_config_update_notifier", "false")
    home.sh("npm", "install", "--offline", "--no-audit", "--no-fund")
    installed = contents(home.path / "node_modules")
    command = ["npm", "test", "--", REPORT]

    lane = build_in_a_lane(home, source, command)
    prove_and_land(home, lane, source, command)

    assert contents(home.path / "node_modules") == installed


@needs("cargo")
@pytest.mark.parametrize("is_shared", [True, False])
@pytest.mark.rotated
def test_cargo(home, tmp_path, monkeypatch, is_shared):
    """Cargo writes no report, so the task is a quick one, which the exit code can close."""
    target = tmp_path / "shared" if is_shared else home.path / "target"
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)
    if is_shared:
        monkeypatch.setenv("CARGO_TARGET_DIR", str(target))
    home.write("Cargo.toml", CARGO_TOML)
    home.write("src/lib.rs", RUST_PRICE)
    home.write("tests/price.rs", RUST_TESTS)
    home.task("price", source=False, scope="[ src, tests ]", depth="quick")
    home.drop_lines(".add/tasks/price.md", "- test_")
    home.ok("freeze", "price")
    command = ["cargo", "test", "--offline", "--test", "price"]
    home.sh(*command)
    built = contents(target)

    lane = build_in_a_lane(home, "src/lib.rs", command)
    lane.ok("prove", "--base", "main", "--", *command)

    # The trunk asks for what the lane's code does not do, so only a build of the merged source is red.
    home.edit("tests/price.rs", "price(2), 2", "price(2), 3")
    home.commit(hooks=False)
    assert home.add_git("land", "price", "--", *command).code == 1

    home.git("revert", "--no-edit", "HEAD")
    home.ok("land", "price", "--", *command)
    assert "amount" in home.read("src/lib.rs")
    assert contents(target) == built
