"""What `install --ci` writes, and where it has a runner get add-git."""

import json
import os
import shlex
import shutil
import sys

import pytest
import yaml
from support.ci_runners import WORKFLOWS

COMMIT = "0123456789" * 4
FROM = ("--from", f"https://example.invalid/add-git@{COMMIT}")
GITHUB = WORKFLOWS["github"]


def install(repo, host="github", options=FROM, command=("pytest", "-q"), cwd="."):
    return repo.add_git("install", "--ci", host, *options, "--", *command, cwd=cwd)


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Writes the record that pip leaves beside a package."""

    def record(url, **keys):
        folder = tmp_path / "site/add_git-0.dist-info"
        folder.mkdir(parents=True)
        (folder / "direct_url.json").write_text(json.dumps({"url": url, **keys}))
        monkeypatch.syspath_prepend(folder.parent)

    return record


@pytest.fixture
def clone(source, tmp_path, installed_from):
    """The clone from which add-git was installed."""
    clone = source.clone(f"clone-for-{tmp_path.name}")
    clone.git("remote", "set-url", "origin", "https://ann:secret@example.invalid/add-git.git")
    installed_from(clone.path.as_uri(), dir_info={})
    return clone


@pytest.mark.parametrize("host", WORKFLOWS)
def test_it_writes_one_file_and_says_what_is_left_to_do(empty, host):
    result = install(empty, host)

    assert result.code == 0
    assert empty.git("ls-files", "--others").stdout.split() == [WORKFLOWS[host]]
    assert "installs what your tests need" in result.stdout
    assert "nothing to change" in install(empty, host).stdout


@pytest.mark.parametrize(("host", "schema"), [("github", "github-workflows"), ("gitlab", "gitlab-ci")])
def test_the_workflow_fits_its_hosts_schema(empty, host, schema):
    install(empty, host)

    checked = empty.sh(
        sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}", WORKFLOWS[host]
    )

    assert checked.stdout.startswith("ok")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_sees_no_expression_in_the_command(empty):
    install(empty, command=["echo", "${{ unclosed"])

    assert empty.sh("actionlint", "-shellcheck=").code == 0


def test_the_command_gets_its_words_in_the_folder_that_it_was_given_in(empty):
    words = ["${{ secrets.A }}", "$HOME", "it's", '"', "a\nb: #c ", "{tests}", "é\u2028", "", "\\"]
    empty.write("a b/file", "")
    empty.script("../add-git/bin/add-git", """printf '%s\\0' "${PWD##*/}" "$@" """)
    install(empty, command=["pytest", *words], cwd="a b")
    script = yaml.safe_load(empty.read(GITHUB))["jobs"]["verify"]["steps"][-1]["run"]

    said = empty.sh("bash", "-c", script, env=os.environ | {"RUNNER_TEMP": str(empty.path.parent)}).stdout.split("\0")

    assert "${{" not in script
    assert said[0] == "a b"
    assert said[said.index("pytest") + 1 : -1] == words


@pytest.mark.parametrize("host", WORKFLOWS)
def test_an_edited_workflow_is_not_overwritten(empty, host):
    install(empty, host)
    empty.append(WORKFLOWS[host], "# mine\n")

    assert install(empty, host).code == 1
    assert empty.read(WORKFLOWS[host]).endswith("# mine\n")


def test_a_gitlab_pipeline_is_left_as_it_is_and_told_what_to_include(empty):
    empty.write(".gitlab-ci.yml", "lint: { script: ruff }\n")

    result = install(empty, "gitlab")

    assert empty.read(".gitlab-ci.yml") == "lint: { script: ruff }\n"
    assert "include: [{ local: .gitlab/add-git.yml }]" in result.stdout
    assert "lack `test`" in result.stdout
    assert "add-git" in yaml.safe_load(empty.read(".gitlab/add-git.yml"))


def test_nothing_is_written_through_a_link(empty, tmp_path):
    (empty.path / ".github").symlink_to(tmp_path)

    assert install(empty).code == 1
    assert not (tmp_path / "workflows").exists()


@pytest.mark.parametrize(
    "words",
    [["--ci", "github"], ["--ci", "github", "pytest"], ["--", "pytest"], ["--ci", "github", "--server", "--", "x"]],
)
def test_a_wrong_use_writes_nothing(empty, words):
    assert empty.add_git("install", *words).code == 2
    assert not empty.dirty


@pytest.mark.parametrize(
    ("url", "written"),
    [
        ("https://secret@example.invalid/a.git", "https://example.invalid/a.git"),
        ("https://ann:se/c@ret@example.invalid:8443/a?token=secret", "https://example.invalid:8443/a"),
        ("ssh://git@github.com/ann/a.git", "https://github.com/ann/a.git"),
    ],
)
def test_an_install_from_a_git_url_is_pinned_with_no_credential(empty, installed_from, url, written):
    installed_from(url, vcs_info={"vcs": "git", "commit_id": COMMIT})

    result = install(empty, options=())

    assert f" git+{written}@{COMMIT}\n" in empty.read(GITHUB)
    assert "secret" not in result.output


def test_an_install_from_a_clone_is_pinned_to_its_head_and_remote(empty, clone):
    install(empty, options=())

    assert f" git+https://example.invalid/add-git.git@{clone.rev()}\n" in empty.read(GITHUB)


def test_a_clone_that_has_moved_on_is_no_pin(empty, clone):
    clone.append("add_git/__init__.py", "NEWER = 1\n")
    clone.commit()
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD")

    assert "this copy differs" in install(empty, options=()).stderr


def test_a_commit_that_no_remote_holds_is_refused_and_the_cure_works(empty, clone):
    clone.commit("Not pushed")

    refused = install(empty, options=())
    cure = refused.stderr.rpartition(": add-git ")[2].replace("URL", "https://example.invalid/fork")
    empty.ok(*shlex.split(cure))

    assert refused.code == 2
    assert f"fork@{clone.rev()}\n" in empty.read(GITHUB)


def test_an_install_from_a_wheel_asks_for_the_source(empty, installed_from):
    installed_from("file:///wheels/add_git.whl", archive_info={})

    assert "--from URL@COMMIT" in install(empty, options=()).stderr
    assert not empty.dirty
