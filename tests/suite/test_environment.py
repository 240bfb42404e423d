"""A command tests the code of its own worktree. Where that cannot be arranged it is refused, and the cure works."""

import os
import shutil
import sys
import venv

import pytest

PRINT_ORIGIN = "import money; print(money.__file__)"
REFUSED = "the code of another worktree"

# This is how setuptools serves an editable install whose packages do not share one folder.
FINDER = """\
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "money":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")


@pytest.fixture
def lane(frozen):
    frozen.write("lib/money/__init__.py", "")
    frozen.write("lib/money/index.js", "console.log(__filename)\n")
    frozen.append(".gitignore", "node_modules\nvendor\n")
    frozen.commit()
    lane = frozen.worktree("lane")
    lane.write("origin.py", PRINT_ORIGIN)
    return lane


@pytest.fixture
def site(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    return next(tmp_path.glob("env/lib/*/site-packages"))


@pytest.fixture
def python(site, frozen, tmp_path):
    """An interpreter with an editable install of the main worktree."""
    (site / "money.pth").write_text(f"{frozen.path}/lib\n")
    return str(tmp_path / "env/bin/python")


@pytest.fixture
def output(lane, capfd):
    def of(*command):
        capfd.readouterr()
        result = lane.add_git("run", "price", "--", *map(str, command))
        assert REFUSED not in result.stderr
        return "".join(capfd.readouterr())

    return of


def follow_cure(lane, *command):
    refusal = lane.refused("run", "price", "--", *command)
    assert REFUSED in refusal
    lane.sh("sh", "-c", refusal.partition("  fix: ")[2].partition(", then ")[0])


def test_pythonpath(frozen, lane, output, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(frozen.path / "lib"))

    assert f"{lane.path}/lib/money" in output(sys.executable, "origin.py")


@pytest.mark.parametrize("kind", ["path", "finder", "link"])
def test_an_editable_install_leads_here_and_not_to_what_was_deleted_here(frozen, lane, output, site, python, kind):
    if kind == "finder":
        (site / "money.pth").write_text("import money_finder\n")
        (site / "money_finder.py").write_text(FINDER.format(f"{frozen.path}/lib/money/__init__.py"))
    if kind == "link":
        (site / "money.pth").unlink()
        (site / "money").symlink_to(frozen.path / "lib/money")

    assert f"{lane.path}/lib/money" in output(python, "origin.py")

    lane.remove("lib/money")
    assert "No module named 'money'" in output(python, "origin.py")


def test_the_interpreters_own_sitecustomize_still_runs(output, site, python, monkeypatch):
    (site / "sitecustomize.py").write_text("print('customized')\n")
    monkeypatch.setenv("PYTHONPATH", str(site))

    assert output(python, "-c", "pass") == "customized\n"


def test_a_pythonpath_in_the_command_keeps_the_hook(lane, output, python):
    assert f"{lane.path}/lib/money" in output("env", "PYTHONPATH=tests", python, "origin.py")


def test_a_script_may_set_pythonpath_for_a_python_on_the_path(lane, output, python, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(python), prepend=os.pathsep)
    lane.script("test.sh", "PYTHONPATH=tests python origin.py")

    assert f"{lane.path}/lib/money" in output("./test.sh")


def test_an_active_virtualenv_leads_here_even_with_no_variables(lane, output, python, tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "env"))

    assert f"{lane.path}/lib/money" in output("sh", "-c", 'env -i "$VIRTUAL_ENV/bin/python" origin.py')


def test_an_isolated_python_is_refused_only_if_it_imports_another_worktree(lane, output, python):
    assert REFUSED in lane.refused("run", "price", "--", python, "-I", "origin.py")
    assert output(sys.executable, "-I", "-c", "print(1)") == "1\n"


def test_a_script_that_drops_the_hook_is_refused_until_it_keeps_pythonpath(lane, output, python):
    lane.script("test.sh", f"PYTHONPATH=tests {python} origin.py")
    assert 'PYTHONPATH="$PYTHONPATH:<folder>"' in lane.refused("run", "price", "--", "./test.sh")

    lane.edit("test.sh", "PYTHONPATH=tests", 'PYTHONPATH="$PYTHONPATH:tests"')
    assert f"{lane.path}/lib/money" in output("./test.sh")


def test_a_script_of_another_worktree_stands_for_this_ones(frozen, lane, output):
    frozen.script("test.sh", 'echo "$0"')
    frozen.commit()
    lane.git("merge", "-q", "main")

    assert output(frozen.path / "test.sh") == f"{lane.path}/test.sh\n"


def test_dependencies_that_merely_lie_in_another_worktree_may_be_shared(frozen, lane, output, monkeypatch):
    frozen.write("vendor/money.py", "")
    frozen.write("node_modules/left-pad/index.js", "")
    (lane.path / "node_modules").symlink_to(frozen.path / "node_modules")
    lane.script("test.sh", f"{sys.executable} origin.py")
    monkeypatch.setenv("PYTHONPATH", str(frozen.path / "vendor"))

    assert f"{frozen.path}/vendor/money.py" in output("./test.sh")


@needs_node
def test_node_path(frozen, lane, output, monkeypatch):
    monkeypatch.setenv("NODE_PATH", str(frozen.path / "lib"))

    assert f"{lane.path}/lib/money" in output("node", "-e", "require('money')")


@needs_node
def test_a_linked_package(frozen, lane, output):
    (lane.path / "node_modules").mkdir()
    (lane.path / "node_modules/money").symlink_to(frozen.path / "lib/money")

    follow_cure(lane, "node", "-e", "require('money')")

    assert f"{lane.path}/lib/money" in output("node", "-e", "require('money')")


def test_shared_node_modules_whose_workspace_link_leads_to_their_owner(frozen, lane):
    (frozen.path / "node_modules").mkdir()
    (frozen.path / "node_modules/money").symlink_to("../lib/money")
    (lane.path / "node_modules").symlink_to(frozen.path / "node_modules")

    assert f"rm {lane.path}/node_modules && (cd {lane.path}" in lane.refused("run", "price", "--", "true")


def test_an_ignored_link(frozen, lane, output):
    (lane.path / "vendor").symlink_to(frozen.path / "lib")

    follow_cure(lane, "realpath", "vendor")

    assert output("realpath", "vendor") == f"{lane.path}/lib\n"


@pytest.mark.parametrize(("folder", "is_shared"), [("../shared", True), ("build", False)])
def test_a_target_folder_in_cargos_configuration_is_not_shared(lane, output, folder, is_shared):
    lane.write(".cargo/config.toml", f'[build]\ntarget-dir = "{folder}"\n')

    assert ("/worktrees/lane/" in output("sh", "-c", "echo $CARGO_BUILD_TARGET_DIR")) == is_shared


@pytest.mark.parametrize("words", [["cargo", "--target-dir", "../x"], ["--target-dir=../x"], ["CARGO_TARGET_DIR=../x"]])
def test_a_target_folder_in_the_command_is_not_shared(output, words):
    assert "/worktrees/lane/" in output("echo", *words)


def test_a_script_that_starts_by_setting_a_target_folder_still_runs(output):
    assert output("sh", "-ec", "CARGO_TARGET_DIR=../x echo tested") == "tested\n"
