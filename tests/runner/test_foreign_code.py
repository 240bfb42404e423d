"""A command that would test another worktree's code is refused, and the cure makes it test this one's."""

import os
import shlex
import shutil
import sys
import venv

import pytest
from support.lanes import build, stopped

IMPORT = ["-c", "import money; print(money.__file__)"]
REFUSED = "the code of another worktree"


@pytest.fixture
def lane(frozen):
    frozen.write("lib/money/__init__.py", "")
    frozen.write("lib/money/index.js", "console.log(__filename)\n")
    frozen.append(".gitignore", "node_modules\nvendor\n")
    frozen.commit()
    return frozen.worktree("lane")


def output_of_cure(lane, *command):
    refusal = lane.refused("run", "price", "--", *command)
    assert REFUSED in refusal
    cure = refusal.partition("  fix: ")[2].strip()
    return lane.sh("sh", "-c", cure.replace(", then ", " && ")).stdout


def test_pythonpath(frozen, lane, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(frozen.path / "lib"))

    assert f"{lane.path}/lib/money" in output_of_cure(lane, sys.executable, *IMPORT)


@pytest.mark.parametrize("has_import_hook", [False, True])
def test_an_editable_install(frozen, lane, tmp_path, has_import_hook):
    venv.create(tmp_path / "env", symlinks=True)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    if has_import_hook:
        (site / "money.pth").write_text("import money_finder\n")
        (site / "money_finder.py").write_text(f"MAPPING = {{'money': '{frozen.path}/lib/money'}}\n")
    else:
        (site / "money.pth").write_text(f"{frozen.path}/lib\n")

    assert f"{lane.path}/lib/money" in output_of_cure(lane, str(tmp_path / "env/bin/python"), *IMPORT)


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_a_linked_package(frozen, lane):
    (lane.path / "node_modules").mkdir()
    (lane.path / "node_modules/money").symlink_to(frozen.path / "lib/money")

    assert f"{lane.path}/lib/money" in output_of_cure(lane, "node", "-e", "require('money')")


def test_an_ignored_link(frozen, lane):
    (lane.path / "vendor").symlink_to(frozen.path / "lib")

    assert f"{lane.path}/lib" in output_of_cure(lane, "realpath", "vendor")


def test_a_variable_that_a_script_sets(frozen, lane):
    lane.script("test.sh", f"PYTHONPATH={frozen.path}/lib {shlex.join([sys.executable, *IMPORT])}")

    assert f"write PYTHONPATH={lane.path}/lib" in lane.refused("run", "price", "--", "./test.sh")


def test_dependencies_that_merely_lie_in_another_worktree_may_be_shared(frozen, lane, monkeypatch):
    frozen.write("vendor/money.py", "")
    frozen.write("node_modules/left-pad/index.js", "")
    (lane.path / "node_modules").symlink_to(frozen.path / "node_modules")
    lane.script("test.sh", shlex.join([sys.executable, *IMPORT]))
    monkeypatch.setenv("PYTHONPATH", str(frozen.path / "vendor"))

    lane.ok("run", "price", "--", "./test.sh")


def test_a_command_that_starts_no_python_may_have_any_pythonpath(frozen, lane, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(frozen.path / "lib"))

    lane.ok("run", "price", "--", "true")


def test_land_refuses_too(shop, monkeypatch):
    lane = build(shop, "price")
    monkeypatch.setenv("PYTHONPATH", str(shop.path / "src"))

    refusal = stopped(shop, "price", "--", sys.executable, "-c", "pass")

    assert f"PYTHONPATH={lane.path}/src{os.pathsep}{shop.path}/src add-git land price" in refusal


@pytest.mark.parametrize(
    ("test_line", "is_refused"),
    [
        ("{python} -m unittest", True),
        ("uv run {python} -m unittest", False),
        ("$RUN {python} -m pytest\nrm -rf coverage", False),
        ("tox\n{python} -m pytest", False),
        ("uv run \\\n  {python} -m pytest", False),
    ],
)
def test_an_environment_manager_counts_only_if_it_starts_the_tests(frozen, lane, tmp_path, test_line, is_refused):
    venv.create(tmp_path / "env", symlinks=True)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    (site / "money.pth").write_text(f"{frozen.path}/lib\n")
    lane.script("test.sh", "exit\nuv lock\n" + test_line.format(python=tmp_path / "env/bin/python"))

    assert (REFUSED in lane.add_git("run", "price", "--", "./test.sh").stderr) == is_refused
