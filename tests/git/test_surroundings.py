"""The user's git configuration, environment and language change no result, and ours never reach their hooks."""

import os
import re
import shutil

import pytest
from support.repo import Repo

UNUSUAL_SETTINGS = {
    "branch.autoSetupMerge": "always",
    "branch.sort": "-committerdate",
    "color.diff": "always",
    "color.status": "always",
    "color.ui": "always",
    "column.ui": "always",
    "core.abbrev": "4",
    "core.pager": "false",
    "core.quotePath": "false",
    "diff.algorithm": "patience",
    "diff.external": "false",
    "diff.ignoreSubmodules": "all",
    "diff.mnemonicPrefix": "true",
    "diff.noprefix": "true",
    "diff.relative": "true",
    "diff.renames": "copies",
    "format.pretty": "oneline",
    "grep.patternType": "fixed",
    "i18n.commitEncoding": "ISO-8859-1",
    "i18n.logOutputEncoding": "UTF-16",
    "log.abbrevCommit": "true",
    "log.date": "relative",
    "log.decorate": "full",
    "log.diffMerges": "separate",
    "log.follow": "true",
    "log.showRoot": "false",
    "log.showSignature": "true",
    "merge.ff": "only",
    "merge.log": "true",
    "merge.verbosity": "5",
    "status.branch": "true",
    "status.relativePaths": "false",
    "status.renames": "copies",
    "status.short": "true",
    "status.showStash": "true",
    "status.showUntrackedFiles": "no",
    "submodule.recurse": "true",
}
UNUSUAL_VARIABLES = {
    "GIT_CONFIG": os.devnull,
    "GIT_DIFF_OPTS": "--unified=0",
    "GIT_EXTERNAL_DIFF": "false",
    "GIT_FLUSH": "0",
    "GIT_GLOB_PATHSPECS": "1",
    "GIT_ICASE_PATHSPECS": "1",
    "LANGUAGE": "de",
    "LC_ALL": "C.UTF-8",
}
COMMANDS = (
    "install",
    "doctor",
    "check",
    "status",
    "verify",
    "verify --base HEAD~ --format markdown",
    "verify --staged",
    "verify --history",
    "fresh price",
    "stale",
    "affected",
    "preflight",
    "sync --check",
    "land tax",
    "verify --rev main --base main~",
    "lane gift",
    "uninstall",
)


def command_for_tax(repo):
    return repo.test_command_needing("src/tax/größe.py", "SIZE")


def answers(repo):
    """What each command says, without the ids of the commits that it made."""
    said = {}
    for command in COMMANDS:
        words = command.split()
        if words[0] == "land":
            words += ["--", *command_for_tax(repo)]
        result = repo.add_git(*words)
        output = result.output.replace(str(repo.path.parent), "")
        said[command] = (result.code, re.sub(r"\b[0-9a-f]{7,}\b", "ID", output))
    said["subjects"] = repo.git("log", "--encoding=UTF-8", "--format=%s", "--topo-order", "main").stdout
    return said


def make_unusual(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", str(len(UNUSUAL_SETTINGS)))
    for number, (key, value) in enumerate(UNUSUAL_SETTINGS.items()):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    for name, value in UNUSUAL_VARIABLES.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def busy(repo):
    """A done task, one to land, one to start, and a main with a merge and work that is not committed."""
    repo.ok("install")
    repo.done_task("price")
    for slug in ("tax", "gift"):
        repo.task(slug)
        repo.freeze(slug)
    repo.commit("Plan the café")
    repo.switch("task/tax", "main")
    repo.write("src/tax/größe.py", "SIZE = 1\n")
    repo.run("tax")
    repo.gate("tax")
    repo.commit("Tax")
    repo.switch("side", "main")
    repo.git("mv", "src/price/code.py", "src/price/Code.py")
    repo.commit("Rename", hooks=False)
    repo.switch("main")
    repo.git("merge", "--no-ff", "--no-verify", "side")
    repo.write("src/price/[new].py", "NEW = 1\n")
    return repo


@pytest.mark.rotated
def test_unusual_settings_change_no_answer(each_git, busy, tmp_path, monkeypatch):
    usual = answers(Repo(shutil.copytree(busy.path, tmp_path / "usual" / "shop")))
    make_unusual(monkeypatch)

    unusual = answers(Repo(shutil.copytree(busy.path, tmp_path / "unusual" / "shop")))

    assert usual["land tax"][0] == 0
    assert unusual == usual


def test_a_translated_git_still_says_that_there_is_no_repository(tmp_path, monkeypatch):
    make_unusual(monkeypatch)
    outside = Repo(tmp_path)
    if "not a git repository" in outside.git("status", check=False).stderr:
        pytest.skip("this git has no German messages")

    assert "this is not a git repository" in outside.add_git("verify").stderr


def test_the_users_hooks_run_in_the_users_environment(busy, tmp_path, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "de")
    busy.with_origin()
    seen = tmp_path / "seen"
    variables = "$LANGUAGE$GIT_LITERAL_PATHSPECS$GIT_NO_REPLACE_OBJECTS$(git config color.ui)"
    for hook in ("pre-push", "post-checkout", "reference-transaction", "post-index-change"):
        busy.script(f".git/hooks/{hook}", f'echo "{hook} {variables}" >> {seen}')

    busy.add_git("verify")
    busy.ok("lane", "gift")
    busy.ok("land", "tax", "--push", "--", *command_for_tax(busy))

    assert "pre-push de" in seen.read_text()
    assert {line for line in seen.read_text().splitlines() if not line.endswith(" de")} == set()


@pytest.mark.parametrize("command", ["install", "doctor", "verify", "status", "lane price", "hook pre-commit"])
def test_too_old_a_git_is_named(frozen, monkeypatch, command):
    if not os.environ.get("OLD_GIT"):
        pytest.skip("OLD_GIT does not name a folder with git 2.34; .ci/run installs it")
    frozen.commit()
    monkeypatch.setenv("PATH", os.environ["OLD_GIT"], prepend=os.pathsep)

    result = frozen.add_git(*command.split())

    assert result.code == 2
    assert "is too old" in result.stderr


def test_redirected_output_is_utf_8_whatever_the_code_page(repo, monkeypatch):
    repo.write(".add/tasks/価格.md", "no frontmatter\n")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")

    assert "価格" in repo.sh("add-git", "check", check=False).output
