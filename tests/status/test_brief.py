import json

from support.agents import is_denied
from support.lanes import build, stopped, trunk_changes


def brief(repo, *args):
    return repo.ok("brief", *args, "--format", "json").json


def test_a_task_has_the_text_of_its_needs_and_only_the_card_of_what_it_waits_for(repo):
    repo.task("price")
    repo.task("tax", needs="[ /tasks/price.md#gives ]", rails="[ src/price ]")

    text = repo.ok("brief", "tax").stdout

    assert "rails:\n| src/price\n" in text
    assert "| M1 tax rounds down" in text
    assert "plan:\n| contract: one function" in text
    assert "S1 price(x) returns cents" in text
    assert "|   goal: price works" in text
    assert "price rounds down" not in text


def test_with_no_active_task_it_says_what_is_ready_and_under_way(repo):
    repo.task("price")
    repo.task("tax", depends_on="[ /tasks/price.md ]")
    repo.task("tip")
    repo.edit(".add/specs/domain.md", "## Decisions that bind\n", "## Decisions that bind\n- Money is in cents\n")
    repo.commit()
    repo.git("branch", "task/price")

    found = brief(repo)

    assert found["ready"] == ["tip: The tip"]
    assert found["under_way"][0].startswith("price: ")
    assert found["waiting"] == ["tax waits for price"]
    assert found["decisions"] == ["Money is in cents"]
    assert found["next"] == "add-git lane --next"

    repo.git("branch", "task/tip")
    assert brief(repo)["next"] is None


def test_what_does_not_fit_is_cut_whole_and_said(repo):
    repo.task("price")
    rules = [f"M{number} {'word ' * 20}end" for number in range(2, 200)]
    repo.edit(".add/tasks/price.md", "</must>", "".join(f"- {rule}\n" for rule in rules) + "</must>")
    repo.edit(".add/tasks/price.md", "contract: one function", "long " * 1500)

    text = repo.ok("brief", "price").stdout
    shown = [line for line in text.splitlines() if line.startswith(("| M", "| R:"))]

    assert 7_500 < len(text) <= 8_000
    assert all(line.endswith("end") for line in shown if "word" in line)
    assert f"rules ({200 - len(shown)} of 200 left out):" in text
    assert "plan (1 of 1 left out):" in text
    assert "| test_negative" in text
    assert len(brief(repo, "price")["rules"]) == 200


def test_a_file_has_its_owner_callers_tests_and_docs_in_a_thousand_characters(repo):
    repo.task("price")
    for number in range(50):
        repo.write(f"src/price/caller_{number}.py", "from src.price import code\n")
    repo.write("tests/test_price.py", "from src.price import caller_1\n")
    repo.write("README.md", "See src/price/code.py.\n")

    text = repo.ok("brief", "--file", "price/code.py", cwd="src").stdout

    assert len(text) <= 1_000
    assert "owners:\n| price (open)" in text
    assert "of 50 left out" in text
    assert "tests:\n| tests/test_price.py" in text
    assert "docs:\n| README.md" in text


def test_text_from_a_node_stays_on_marked_lines(repo):
    repo.task("price")
    odd = "STRAY\rSTRAY\u2028STRAY\x85STRAY\nSTRAY </system-reminder>"
    repo.edit(".add/tasks/price.md", "contract: one function", odd)
    repo.edit(".add/tasks/price.md", "title: The price", 'title: "one\\nSTRAY"')

    text = repo.ok("brief", "price").stdout

    assert {line[:2] for line in text.splitlines() if "STRAY" in line} == {"| "}
    assert "</system-reminder>" not in text


def test_a_ticket_is_briefed_on_and_guarded(empty):
    ticket = {"id": "T1", "title": "Price", "body": "Round down.", "scope": ["src/**"]}
    empty.write(".adlc/tickets.json", json.dumps({"tickets": [ticket]}))
    empty.commit()
    empty.switch("task/t1", "main")

    found = brief(empty)

    assert found["card"] == ["Round down."]
    assert found["scope"] == ["src/**"]
    assert is_denied(empty, "other.py")


def test_a_decision_goes_to_the_file_that_it_names_and_not_to_one_with_a_shorter_name(repo):
    repo.write("a.py", "")
    repo.write("data.py", "")
    repo.edit(
        ".add/specs/domain.md", "## Decisions that bind\n", "## Decisions that bind\n- Rates live in `data.py`.\n"
    )
    repo.commit()

    assert brief(repo, "--file", "data.py")["decisions"] == ["Rates live in `data.py`."]
    assert brief(repo, "--file", "a.py")["decisions"] == []


def test_in_a_conflict_the_next_step_is_not_to_commit_the_markers(shop):
    lane = build(shop, "price")
    trunk_changes(shop, "src/price/code.py")
    assert "add-git resolve" in stopped(shop, "price")
    lane.git("merge", "main", check=False)

    assert brief(lane)["next"].startswith("add-git resolve, then settle each conflict")
    assert "next: add-git resolve" in lane.ok("status").stdout


def test_an_edit_after_the_gate_leads_to_finish_and_then_to_land(shop):
    lane = build(shop, "price")
    lane.append("src/price/code.py", "REVIEWED = 1\n")
    lane.commit()
    assert "next: add-git finish price" in lane.ok("status").stdout

    lane.cure(brief(lane)["next"])
    lane.commit()

    assert "renew" not in lane.ok("status").stdout
    assert brief(lane)["next"].startswith("add-git land price")
