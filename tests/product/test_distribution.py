"""The project as users get it: through the pre-commit framework, from a wheel and from a git URL."""

import os
import sys

import pytest
from support.branches import two_branches
from support.paths import PROJECT
from support.repo import Repo
from support.samples import ERRORS

pytestmark = pytest.mark.xdist_group("distribution")

TASK = ".add/tasks/price.md"
IDS = ("add-git-verify", "add-git-sync", "add-git-push", "add-git-post-merge", "add-git-drivers")
STAGES = "pre-commit, pre-merge-commit, post-merge, pre-push"


@pytest.fixture
def framed(repo, source):
    hooks = "".join(f"      - id: {hook}\n" for hook in IDS)
    repos = f"repos:\n  - repo: {source.path.as_uri()}\n    rev: {source.rev()}\n    hooks:\n{hooks}"
    repo.write(".pre-commit-config.yaml", f"default_install_hook_types: [{STAGES}]\n{repos}")
    repo.sh("pre-commit", "install")
    repo.commit()
    return repo


@pytest.mark.rotated
@pytest.mark.parametrize("code", ERRORS)
def test_under_the_framework_each_error_stops_a_commit_and_a_push(framed, code):
    framed.with_origin()
    framed.write(TASK, ERRORS[code])
    stopped = framed.commit(check=False)
    assert stopped.code == 1
    assert f"error[{code}]" in stopped.output

    framed.commit(hooks=False)
    stopped = framed.git("push", "origin", "main", check=False)
    assert stopped.code == 1
    assert f"error[{code}]" in stopped.output


@pytest.mark.rotated
def test_under_the_framework_sync_fails_once_and_strands_no_unstaged_edit(framed):
    framed.task("price")
    framed.git("add", "--all")
    framed.edit(TASK, "The price", "Unstaged")

    first = framed.git("commit", "-qm", "price", check=False)
    framed.cure(first.output.partition("fix: ")[2].splitlines()[0])
    framed.git("commit", "-qm", "price")

    assert first.code == 1
    assert "[The price]" in framed.show(".add/index.md")
    assert "Unstaged" in framed.read(TASK)


def test_under_the_framework_a_merge_is_exact(framed):
    for slug in ("price", "tax"):
        framed.switch(slug, "main")
        framed.done_task(slug)
        framed.engine("doctor", "--sync")
        framed.commit(hooks=False)

    framed.git("merge", "price")

    framed.assert_compiled_exactly()


def test_under_the_framework_doctor_is_content(framed):
    assert framed.add_git("doctor").code == 0


def test_run_all_files_means_the_working_tree(framed):
    framed.write(TASK, ERRORS["type_empty"])
    assert "type_empty" in framed.sh("pre-commit", "run", "add-git-verify", "--all-files", check=False).stdout


@pytest.mark.rotated
@pytest.mark.parametrize("first", ["pre-commit", "add-git"])
def test_native_hooks_and_the_framework_live_together(repo, first):
    hook = "{ id: n, name: n, entry: sh -c 'echo ran >> .git/count', language: system, pass_filenames: false }"
    repo.write(".pre-commit-config.yaml", f"repos:\n  - repo: local\n    hooks:\n      - {hook}\n")
    for program in sorted(["pre-commit", "add-git"], key=first.__ne__) * 2:
        repo.sh(program, "install")
    repo.task("price")

    repo.commit()

    assert repo.read(".git/count") == "ran\n"
    repo.assert_compiled_exactly()


@pytest.mark.rotated
@pytest.mark.parametrize("origin", ["wheel", "sdist", "git URL"])
def test_installed_outside_the_checkout_it_does_the_main_job(repo, source, tmp_path, monkeypatch, origin):
    if origin != "git URL":
        source.sh(sys.executable, "-m", "build", "--outdir", tmp_path / "dist")
    target = next(tmp_path.glob("dist/*.whl" if origin == "wheel" else "dist/*.tar.gz"), f"git+{source.path.as_uri()}")
    scripts = tmp_path / "venv" / "bin"
    repo.sh(sys.executable, "-m", "venv", "--without-pip", scripts.parent)
    repo.sh(sys.executable, "-m", "pip", "--python", scripts / "python", "install", "--quiet", "--no-compile", target)
    monkeypatch.setenv("PATH", os.pathsep.join(os.get_exec_path()[1:]))

    repo.sh(scripts / "add-git", "install")
    repo.commit()
    two_branches(repo)
    repo.git("merge", "price")

    assert repo.git("config", "add-git.executable").stdout.startswith(str(scripts))
    repo.assert_compiled_exactly()
    assert repo.sh(scripts / "add-git", "verify").stdout.splitlines()[-1].startswith("ok: 0 errors")


def test_the_demo_does_what_it_shows():
    shown = Repo(PROJECT).sh(sys.executable, "examples/demo.py").stdout
    in_order = ["- return 400", "4 of 4 faults", "Merge made by", "error[type_empty]", "error[checks_hollow]"]
    assert sorted(in_order, key=shown.index) == in_order
