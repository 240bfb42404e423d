import json
import os
import sys
from pathlib import Path

import pytest
from support.agents import edit, event, is_denied, patch, send, stop
from support.repo import Repo

from add_git.source.import_graph import QUICK_FILES

SETTINGS = """\
shared: [ CHANGES.md ]
waivers:
  - { code: out_of_scope, path: waived.py, reason: generated }
"""


def open_lane(repo, settings=""):
    repo.task("price", rails="[ src/price/rail.py ]")
    repo.write("tests/test_price.py", "from src.price import code\n\ndef test_rounds(): ...\n")
    repo.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ src/price/keys ]")
    if settings:
        repo.write(".add-git.yaml", settings)
    repo.commit()
    repo.switch("task/price", "main")
    return repo


@pytest.fixture
def lane(repo):
    return open_lane(repo)


def test_it_denies_exactly_what_the_commit_hook_refuses(repo):
    lane = open_lane(repo, SETTINGS)
    refused = ["other é.py", "src/price/rail.py", "src/price/keys/new.py"]
    paths = [*refused, "src/price/new/file.py", "CHANGES.md", "waived.py", "ignored.log", ".add/notes.txt"]

    denied = [path for path in paths if is_denied(lane, path)]
    for path in paths:
        lane.write(path, "text\n")
    lane.git("add", "--all")
    errors = [line for line in lane.add_git("hook", "pre-commit").output.splitlines() if "error[" in line]

    assert denied == refused
    assert {line.partition(":")[0] for line in errors} == set(refused)


def test_a_severity_that_the_trunk_lowers_denies_nothing(repo):
    lane = open_lane(repo, "severity:\n  out_of_scope: warn\n")

    assert not is_denied(lane, "other.py")


def test_a_denial_says_why_and_its_cure_counts_before_it_is_staged(lane):
    lane.ok("freeze", "price", "--by", "ann", "--authority", "human")
    lane.commit()

    answer = send(lane, edit(lane, "other.py"))
    lane.edit(".add/tasks/price.md", "scope: [ src/price ]", "scope: [ src/price, other.py ]")
    lane.ok("freeze", "price", "--by", "ann", "--authority", "human")

    assert "or leave it as the trunk has it" in answer["permissionDecisionReason"]
    assert "| other.py: this is outside the scope of price" in answer["permissionDecisionReason"]
    assert not is_denied(lane, "other.py")


def test_new_settings_and_a_new_task_count_before_they_are_staged(lane):
    lane.write(".add-git.yaml", SETTINGS)
    assert not is_denied(lane, "waived.py")

    lane.remove(".add-git.yaml")
    lane.switch("main")
    assert is_denied(lane, "src/price/keys/new.py")

    lane.task("keys", source=False, scope="[ src/price/keys ]")
    lane.ok("freeze", "keys", "--by", "ann", "--authority", "human")
    assert not is_denied(lane, "src/price/keys/new.py")


@pytest.mark.parametrize("header", ["Add File", "Update File", "Delete File", "Move to"])
def test_each_path_of_a_patch_is_judged(lane, header):
    sent = patch(lane, "*** Update File: src/price/code.py", "+*** Add File: text.py", f"*** {header}: other.py\r")

    reason = send(lane, sent)["permissionDecisionReason"]

    assert "| other.py:" in reason
    assert "text.py" not in reason


def test_an_indented_header_is_judged_and_a_line_of_context_is_not(lane):
    added = ["  *** Add File: first.py", "+text"]
    updated = [" *** Update File: second.py", "@@", " *** Add File: context.py", "+text"]

    reason = send(lane, patch(lane, *added, *updated, "\t*** Delete File: third.py"))["permissionDecisionReason"]

    assert all(f"| {name}.py:" in reason for name in ("first", "second", "third"))
    assert "context.py" not in reason


def test_an_edit_is_judged_after_the_agents_own_folder_is_gone(lane, tmp_path):
    gone = tmp_path / "gone"
    gone.mkdir()
    sent = json.dumps(edit(lane, "other.py", cwd=str(gone)))

    answer = lane.sh("sh", "-c", 'cd "$0" && rmdir "$0" && exec add-git hook agent', gone, input=sent)

    assert answer.json["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_file_is_judged_by_the_worktree_that_holds_it(lane):
    trunk = lane.worktree("elsewhere")

    assert send(trunk, edit(lane, "other.py", cwd=str(trunk.path)))["permissionDecision"] == "deny"
    assert send(lane, edit(trunk, "other.py", cwd=str(lane.path))) == {}


def test_a_file_is_briefed_on_once_until_the_agent_loses_its_context(lane):
    sent = edit(lane, "src/price/code.py")

    send(lane, sent | {"review_only": True})
    first = send(lane, sent)
    second = send(lane, sent)
    of_subagent = send(lane, sent | {"agent_id": "helper"})
    handover = send(lane, event(lane, "SessionStart", source="compact"))

    assert list(first) == ["hookEventName", "additionalContext"]
    assert "tests:\n| tests/test_price.py" in first["additionalContext"]
    assert second == {}
    assert of_subagent == first
    assert handover["additionalContext"] + "\n" == lane.ok("brief").stdout
    assert send(lane, sent) == first


def test_a_large_graph_is_not_built_while_the_agent_waits(lane):
    for number in range(QUICK_FILES + 1):
        lane.write(f"src/price/m{number}.py", f"N = {number}\n")

    before = send(lane, edit(lane, "src/price/code.py"))["additionalContext"]
    lane.ok("brief", "--file", "src/price/code.py")
    after = send(lane, edit(lane, "src/price/code.py", session="two"))["additionalContext"]

    assert "Callers and tests were not looked up" in before
    assert "| tests/test_price.py" in after


@pytest.fixture
def frozen(repo):
    repo.task("price")
    repo.ok("freeze", "price")
    repo.commit()
    repo.switch("task/price", "main")
    return repo


def test_a_stop_on_unfinished_work_is_held_once_with_the_next_command(frozen):
    assert send(frozen, stop(frozen)) == {}
    frozen.write("src/price/new.py", "ONE = 1\n")
    frozen.commit()
    for keys in ({"stop_hook_active": True}, {"permission_mode": "plan"}, {"background_tasks": [{"id": "1"}]}):
        assert send(frozen, stop(frozen, **keys)) == {}

    answer = send(frozen, stop(frozen))
    frozen.write("src/price/new.py", "ONE = 2\n")
    send(frozen, event(frozen, "SessionStart", source="compact"))

    assert answer["decision"] == "block"
    assert f"| next: {frozen.ok('brief', '--format', 'json').json['next']}\n" in answer["reason"]
    assert send(frozen, stop(frozen)) == {}
    assert send(frozen, stop(frozen, session="two")) != {}


def test_an_agent_that_only_read_another_ones_work_may_stop(frozen):
    frozen.write("src/price/new.py", "ONE = 1\n")
    send(frozen, event(frozen, "SessionStart", source="startup"))
    assert send(frozen, stop(frozen)) == {}

    frozen.write("src/price/new.py", "ONE = 2\n")
    assert send(frozen, stop(frozen)) != {}


def test_a_stop_in_another_checkout_is_held_for_the_lane_that_the_agent_edited(frozen):
    trunk = frozen.worktree("elsewhere")
    send(trunk, edit(frozen, "src/price/new.py", cwd=str(trunk.path)))
    frozen.write("src/price/new.py", "ONE = 1\n")

    assert send(trunk, stop(trunk, session="two")) == {}
    assert f"| folder: {frozen.path}\n" in send(trunk, stop(trunk))["reason"]


def test_an_agent_may_stop_where_a_person_is_needed(lane):
    lane.write("src/price/keys/new.py", "ONE = 1\n")
    assert "| next: a person must run:" in lane.ok("brief").stdout

    assert send(lane, stop(lane)) == {}


def test_an_agent_may_stop_after_a_hard_stop(frozen):
    frozen.write("src/price/new.py", "ONE = 1\n")
    frozen.ok("gate", "price", "HARD-STOP", "--reason", "the rule is wrong")

    assert send(frozen, stop(frozen)) == {}


def held_stop(lane, sent):
    lane.ok("freeze", "price", "--by", "ann", "--authority", "human")
    lane.write("src/price/new.py", "ONE = 1\n")
    answer = send(lane, sent)
    assert answer["decision"] == "block"
    return answer


def test_in_doubt_it_is_silent(lane, tmp_path, monkeypatch):
    outside = Repo(tmp_path)
    denied = edit(lane, "other.py")
    doubtful = [
        *(b"", b"{", b"\xff", b"[]"),
        denied | {"tool_input": 3},
        denied | {"tool_name": "Read"},
        denied | {"tool_target_is_remote": True},
        denied | {"hook_event_name": "PostToolUse"},
        stop(lane, cwd=str(tmp_path / "removed")),
        edit(lane, ".git/config"),
        edit(outside, "other.py"),
        event(outside, "SessionStart"),
    ]

    assert [sent for sent in doubtful if send(lane, sent)] == []
    monkeypatch.setenv("ADD_GIT", "0")
    assert send(lane, denied) == {}


def test_the_installed_command_answers_and_hides_a_program_that_fails_or_is_missing(lane):
    lane.ok("install", "--agent", "claude")
    command = json.loads(lane.read(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    sent = json.dumps(edit(lane, "other.py"))
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "add-git").exists()]
    options = {"input": sent, "env": os.environ | {"PATH": os.pathsep.join(folders)}}

    answer = lane.sh("sh", "-c", command, **options)
    lane.script("broken", "echo no >&2; exit 2")
    lane.git("config", "add-git.executable", lane.path / "broken")
    of_broken = lane.sh("sh", "-c", command, **options)
    lane.remove("broken")

    assert answer.json["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert of_broken.output == ""
    assert lane.sh("sh", "-c", command, **options).output == ""


def test_events_answers_and_settings_have_the_types_that_claude_code_publishes(lane):
    if not os.environ.get("AGENT_TYPES"):
        pytest.skip("AGENT_TYPES names no folder with @anthropic-ai/claude-agent-sdk; .ci/run installs it")
    modules = Path(os.environ["AGENT_TYPES"], "node_modules")
    events = [event(lane, "SessionStart", source="startup"), edit(lane, "other.py"), edit(lane, "src/price/code.py")]
    answers = [{"hookSpecificOutput": send(lane, sent)} for sent in events]
    events.append(stop(lane))
    answers.append(held_stop(lane, stop(lane)))
    lane.ok("install", "--agent", "claude", "--agent", "codex")
    sdk = json.dumps(str(modules / "@anthropic-ai/claude-agent-sdk/sdk"))
    lines = [
        f"import type {{ HookInput, HookJSONOutput, Settings }} from {sdk};",
        f"const events: HookInput[] = {json.dumps(events)};",
        f"const answers: HookJSONOutput[] = {json.dumps(answers)};",
        f"const settings: Settings = {lane.read('.claude/settings.json')};",
        # Codex ships no schema of its hooks file, which has this same form.
        f"const ofCodex: Settings = {lane.read('.codex/hooks.json')};",
        "// @ts-expect-error: this shows that the types were found.",
        "const wrong: HookJSONOutput = { hookSpecificOutput: { hookEventName: 'PreToolUse', unknown: 1 } };",
    ]
    lane.write("check.ts", "\n".join(lines))

    options = ["--noEmit", "--strict", "--skipLibCheck", "--lib", "es2022", "--module", "preserve"]
    compiled = lane.sh("node", modules / "typescript/bin/tsc", *options, "check.ts", check=False)

    assert compiled.code == 0, compiled.output


def test_events_and_answers_fit_the_schemas_that_codex_ships(lane):
    if not os.environ.get("CODEX_SCHEMAS"):
        pytest.skip("CODEX_SCHEMAS names no folder with Codex's hook schemas; .ci/run extracts them")
    common = {"model": "any", "permission_mode": "default"}
    of_tool = common | {"turn_id": "1", "tool_use_id": "1"}
    start = event(lane, "SessionStart", source="startup", **common)
    edits = [patch(lane, f"*** Update File: {path}") | of_tool for path in ("other.py", "src/price/code.py")]
    documents = {"session-start.command.input": [start], "pre-tool-use.command.input": edits}
    documents["session-start.command.output"] = [{"hookSpecificOutput": send(lane, start)}]
    documents["pre-tool-use.command.output"] = [{"hookSpecificOutput": send(lane, sent)} for sent in edits]
    stopping = stop(lane, turn_id="1", last_assistant_message=None, **common)
    documents |= {"stop.command.input": [stopping], "stop.command.output": [held_stop(lane, stopping)]}

    for title, values in documents.items():
        files = [lane.write(f"../{number}.json", json.dumps(value)) for number, value in enumerate(values)]
        schema = Path(os.environ["CODEX_SCHEMAS"], f"{title}.json")
        checked = lane.sh(sys.executable, "-m", "check_jsonschema", "--schemafile", schema, *files, check=False)

        assert checked.code == 0, checked.output
