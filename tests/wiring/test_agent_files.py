import json

import pytest

SETTINGS = ".claude/settings.json"
THEIR_GROUP = '{"matcher":"Bash","hooks":[{"type":"command","command":"echo ], {"}]}'
FILES = [
    ("", "{}"),
    ("\ufeff# Ours\r\n\r\n", '\ufeff{\r\n\t"model": "é",\r\n\t"n": 1.50\r\n}\r\n'),
    ("no last line end", f'{{"hooks":{{"PreToolUse":[{THEIR_GROUP}]}}}}'),
    ("text\n", '{ "hooks": { "SessionStart": [ ], "Stop": [] } }\n'),
]


@pytest.mark.parametrize(("instructions", "settings"), FILES)
def test_install_is_idempotent_and_uninstall_gives_every_byte_back(repo, instructions, settings):
    repo.write("CLAUDE.md", instructions)
    repo.write(SETTINGS, settings)

    repo.ok("install", "--agent", "claude")
    installed = repo.read("CLAUDE.md") + repo.read(SETTINGS)
    again = repo.ok("install", "--agent", "claude")
    repo.ok("uninstall")

    assert installed.count("add-git: begin") == 1
    assert installed.count("hook agent") == 3
    assert installed.count("\r\n") in (0, installed.count("\n"))
    assert "nothing to change" in again.stdout
    assert repo.read("CLAUDE.md") == instructions
    assert repo.read(SETTINGS) == settings


def test_files_that_install_made_are_removed(repo):
    repo.ok("install", "--agent", "claude", "--agent", "codex")
    hooks = json.loads(repo.read(".codex/hooks.json"))["hooks"]
    repo.ok("uninstall")

    assert hooks["PreToolUse"][0]["matcher"] == "apply_patch"
    assert repo.dirty == ""
    assert not (repo.path / ".codex").exists()


def test_what_was_added_since_stays(repo):
    repo.ok("install", "--agent", "claude")
    repo.append("CLAUDE.md", "Ours\n")
    repo.edit(SETTINGS, '"PreToolUse": [', f'"PreToolUse": [{THEIR_GROUP},')

    repo.ok("uninstall")

    assert repo.read("CLAUDE.md") == "Ours\n"
    assert json.loads(repo.read(SETTINGS)) == {"hooks": {"PreToolUse": [json.loads(THEIR_GROUP)]}}


def test_a_link_stays_a_link_and_brings_no_other_agent(repo):
    repo.write("AGENTS.md", "Ours\n")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")

    repo.ok("install", "--agent", "claude")
    repo.ok("doctor")
    installed = repo.read("AGENTS.md")
    repo.ok("uninstall")

    assert "add-git brief" in installed
    assert (repo.path / "CLAUDE.md").is_symlink()
    assert repo.read("AGENTS.md") == "Ours\n"


def test_a_link_out_of_the_repository_is_not_followed(repo):
    personal = repo.write("../personal.md", "Mine\n")
    (repo.path / "CLAUDE.md").symlink_to(personal)

    result = repo.add_git("install", "--agent", "claude")

    assert "leads out of the working tree" in result.stderr
    assert personal.read_text() == "Mine\n"


@pytest.mark.parametrize("settings", ["{\n  // ours\n}\n", "[]", '{"hooks": {"PreToolUse": 1}}'])
def test_settings_that_cannot_be_read_are_left_alone(repo, settings):
    repo.write(SETTINGS, settings)

    result = repo.add_git("install", "--agent", "claude")
    repo.ok("uninstall")

    assert result.code == 1
    assert "so it was left alone" in result.stderr
    assert repo.read(SETTINGS) == settings


def test_doctor_misses_the_hook_and_its_cure_works(repo):
    repo.ok("install", "--agent", "codex")
    repo.remove(".codex")

    result = repo.add_git("doctor")
    repo.cure(result.stdout.partition("fix: ")[2].splitlines()[0])

    assert "FAULT  .codex/hooks.json: it lacks add-git's hook" in result.stdout
    assert "ok     .codex/hooks.json" in repo.ok("doctor").stdout


def test_install_and_doctor_say_that_codex_must_trust_the_hook(repo):
    assert "/hooks" not in repo.ok("install", "--agent", "claude").stdout.replace(".git/hooks", "")
    assert "run /hooks" in repo.ok("install", "--agent", "codex").stdout
    assert "run /hooks" in repo.ok("doctor").stdout


def test_only_a_claude_md_that_install_made_imports_agents_md(repo):
    repo.write("AGENTS.md", "Ours\n")
    repo.ok("install", "--agent", "claude")
    made = repo.read("CLAUDE.md")
    repo.ok("uninstall")
    assert not (repo.path / "CLAUDE.md").exists()

    repo.write("CLAUDE.md", "Only this\n")
    repo.ok("install", "--agent", "claude")

    assert "\n@AGENTS.md\n" in made
    assert "@AGENTS.md" not in repo.read("CLAUDE.md")
    assert repo.read("AGENTS.md") == "Ours\n"


def test_a_block_that_the_team_reworded_stays(repo):
    repo.ok("install", "--agent", "claude")
    repo.edit("CLAUDE.md", "## Tasks", "## Our tasks")

    assert "nothing to change" in repo.ok("install").stdout
    assert "## Our tasks" in repo.read("CLAUDE.md")
