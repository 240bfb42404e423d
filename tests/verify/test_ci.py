"""Finding the base in CI, and the formats that CI hosts read."""

import json
import os
import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
import yaml
from support.ci_runners import run_action_step
from support.paths import PROJECT
from support.repo import Repo

from add_git.base.catalog import CATALOG

HOSTILE = "a <b> & | [x](y) %0A, \x1b[31m ::error::"


@pytest.fixture
def pushed(repo):
    """The origin's `work` deletes a stamp that its main has."""
    repo.done_task("price")
    repo.land()
    repo.drop_lines(".add/tasks/price.md", "act: brief")
    repo.commit()
    repo.commit("later")
    origin = repo.with_origin()
    repo.git("push", "-q", "origin", "work")
    return origin


def github(name, **event):
    return {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": event}


ENVIRONMENTS = {
    "none": {},
    "pull request": {**github("pull_request", pull_request={"base": {"sha": "MAIN"}}), "GITHUB_BASE_REF": "main"},
    "merge queue": github("merge_group", merge_group={"base_sha": "MAIN"}),
    "push to the trunk": github("push", ref="refs/heads/main", before="MAIN"),
    "push of a new branch": github("push", ref="refs/heads/work", before="0" * 40),
    "merge request": {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "MAIN"},
    "merge train": {"CI_MERGE_REQUEST_EVENT_TYPE": "merge_train", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "MAIN"},
    "GitLab push": {"CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": "MAIN", "CI_DEFAULT_BRANCH": "main"},
}


def enter(name, origin, monkeypatch):
    for key, value in ENVIRONMENTS[name].items():
        if key == "GITHUB_EVENT_PATH":
            value = str(origin.write("event.json", json.dumps(value).replace("MAIN", origin.rev("main"))))
        monkeypatch.setenv(key, origin.rev("main") if value == "MAIN" else value)


@pytest.mark.rotated
@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_the_base_is_found(pushed, monkeypatch, name):
    clone = pushed.clone("ci")
    clone.git("switch", "-q", "--detach", "origin/work")
    if name != "none" and "new branch" not in name:
        clone.git("update-ref", "-d", "refs/remotes/origin/main")
    enter(name, pushed, monkeypatch)
    assert clone.errors() == ["stamp_removed"]


@pytest.mark.rotated
@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_a_shallow_clone_never_passes_and_says_what_to_fetch(pushed, monkeypatch, name):
    clone = pushed.clone("ci", "--depth=1", "--branch=work")
    enter(name, pushed, monkeypatch)
    result = clone.add_git("verify")
    assert result.code == 2
    assert "fix: git fetch --unshallow" in result.stderr


def test_the_printed_fetch_cures_a_missing_base(pushed):
    clone = pushed.clone("ci", "--depth=1", "--branch=work")
    clone.cure(clone.add_git("verify", "--base", "origin/main").stderr.partition("fix: ")[2])
    assert clone.errors("--base", "origin/main") == ["stamp_removed"]


def test_unrelated_histories_exit_2(repo):
    repo.git("checkout", "-q", "--orphan", "other")
    repo.commit("Another root")
    result = repo.add_git("verify", "--base", "main")
    assert result.code == 2
    assert "unrelated histories" in result.stderr


def test_with_no_base_the_summary_says_that_change_checks_did_not_run(repo):
    assert "change checks did not run" in repo.add_git("verify").stdout


def test_a_damaged_object_is_never_a_pass(repo):
    repo.land()
    repo.done_task("price")
    repo.commit()
    blob = repo.rev("HEAD:.add/tasks/price.d/runs/1.md")
    repo.remove(f".git/objects/{blob[:2]}/{blob[2:]}")
    result = repo.add_git("verify", "--rev", "HEAD", "--base", "main")
    assert result.code == 2
    assert blob in result.stderr


def test_a_commit_with_an_unreadable_node_hides_nothing_in_the_range(repo):
    repo.land()
    repo.done_task("price")
    good = repo.read(".add/tasks/price.md")
    repo.write(".add/tasks/price.md", b"---\n\xff\xfe: [\n")
    repo.commit()
    repo.write(".add/tasks/price.md", good)
    repo.append("src/price/code.py", "UNTESTED = 1\n")
    repo.commit()
    assert repo.errors("--base", "main") == ["gate_stale"]


@pytest.fixture
def report(repo):
    repo.land()
    repo.done_task("price")
    repo.write(".add/tasks/a,b: é\n.md", f'---\ntype: Task\ntitle: "{HOSTILE}"\nneeds: ["../../{HOSTILE}.md"]\n---\n')

    def render(kind):
        result = repo.add_git("verify", "--base", "main", "--format", kind)
        assert result.code == 1
        assert "\x1b" not in result.stdout
        return result.stdout

    return render


def test_github_annotations_keep_text_as_text(report):
    commands = [line for line in report("github").splitlines() if line.startswith("::error")]
    assert len(commands) == 1
    assert commands[0].startswith("::error file=.add/tasks/a%2Cb%3A é\\n.md,line=4,title=edge_out_of_bundle::")
    assert "%250A" in commands[0]


def test_junit_has_a_failure_for_each_error(report):
    failures = ElementTree.fromstring(report("junit")).findall("*/*/failure")
    assert [(each.get("type"), "<b> &" in each.text) for each in failures] == [("edge_out_of_bundle", True)]


def test_junit_names_two_findings_of_one_line_apart(repo):
    repo.task("price", depends_on="[/tasks/x.md, /tasks/y.md]")

    cases = ElementTree.fromstring(repo.add_git("check", "-v", "--format", "junit").stdout).findall("*/testcase")

    assert sum(case.get("classname").startswith("edge") for case in cases) == 2
    assert len({case.get("name") for case in cases}) == len(cases)


def test_if_present_passes_a_repository_with_no_bundle_and_says_so(empty):
    empty.commit("First")
    empty.commit("Second")

    result = empty.ok("verify", "--if-present", "--base", "HEAD~", "--summary", "../summary")

    assert "nothing was verified" in result.stdout
    assert "nothing was verified" in empty.read("../summary")
    assert empty.add_git("verify").code == 2


def test_if_present_judges_a_change_that_deletes_the_bundle(repo):
    repo.done_task("price")
    repo.land()
    repo.remove(".add")
    repo.commit()

    assert repo.add_git("verify", "--if-present", "--base", "main").code == 1


@pytest.mark.parametrize("settings", ["policy: required", "bundles: [plans]", "polisy: required"])
def test_if_present_does_not_pass_over_settings_that_ask_for_a_bundle(empty, settings):
    empty.write(".add-git.yaml", settings)
    empty.commit()

    assert empty.add_git("verify", "--if-present").code == 2


@pytest.mark.parametrize(("options", "uploads"), [([], True), (["--depth=1"], False)])
def test_the_sarif_recipe_uploads_findings_and_no_empty_file(pushed, options, uploads):
    [recipe] = snippets(".github/workflows/add-git-sarif.yml")
    *_, verify, upload = yaml.safe_load(recipe)["jobs"]["scan"]["steps"]
    clone = pushed.clone("ci", "--branch=work", *options)

    result = clone.sh("bash", "-e", "-c", verify["run"], check=False)

    assert "if" not in upload
    assert (result.code == 0) == uploads
    assert ("stamp_removed" in clone.read("add-git.sarif")) == uploads


def validate(folder, *args):
    return Repo(folder).sh(sys.executable, "-m", "check_jsonschema", *args).stdout


def test_sarif_is_valid(report, tmp_path):
    if not (schema := os.environ.get("SARIF_SCHEMA")):
        pytest.skip("SARIF_SCHEMA does not name the SARIF 2.1.0 schema; .ci/run fetches it")
    (tmp_path / "out.json").write_text(report("sarif"))
    assert validate(tmp_path, "--schemafile", schema, "out.json").startswith("ok")


def test_sarif_results_point_at_their_rules(report):
    run = json.loads(report("sarif"))["runs"][0]
    rules = run["tool"]["driver"]["rules"]
    assert {rules[each["ruleIndex"]]["id"] for each in run["results"]} == {"edge_out_of_bundle", "compiled_stale"}


def snippets(marker):
    pages = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
    blocks = (block for page in pages for block in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S))
    found = [block for block in blocks if block.startswith(f"# {marker}")]
    assert found
    return found


def test_each_recipe_for_gitlab_fits_its_schema(tmp_path):
    for text in snippets(".gitlab-ci.yml"):
        (tmp_path / "ci.yml").write_text(text)
        assert validate(tmp_path, "--builtin-schema", "vendor.gitlab-ci", "ci.yml").startswith("ok")


def test_each_recipe_for_a_required_check_runs_the_tests():
    assert all("test: pytest" in text for text in snippets(".github/workflows/add-git.yml"))


def test_the_action_fits_its_schema():
    assert validate(PROJECT, "--builtin-schema", "vendor.github-actions", "action.yml").startswith("ok")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_workflows_with_our_action(empty):
    shutil.copy(PROJECT / "action.yml", empty.path)
    for number, text in enumerate(snippets(".github/workflows")):
        empty.write(f".github/workflows/{number}.yml", re.sub(r"uses: \S+/add-git@\S+", "uses: ./", text))
    assert empty.sh("actionlint").code == 0


@pytest.mark.parametrize("new", ["false", "true"])
def test_the_actions_script_annotates_summarises_and_fails(pushed, tmp_path, new):
    clone = pushed.clone("ci", "--branch=work")

    result = run_action_step(clone, "Verify", NEW=new)

    assert result.code == 1
    assert "title=stamp_removed" in result.stdout
    assert "stamp_removed" in (tmp_path / "summary").read_text()
    assert ("only what the change brings" in (tmp_path / "summary").read_text()) == (new == "true")


def test_explain_knows_each_code_and_writes_the_manuals_page(repo):
    assert all(code in repo.add_git("explain", code).stdout for code in CATALOG)
    assert "did you mean `gate_stale`" in repo.add_git("explain", "gate_stail").stderr
    assert repo.add_git("explain", "--format", "markdown").stdout == (PROJECT / "docs/findings.md").read_text()
