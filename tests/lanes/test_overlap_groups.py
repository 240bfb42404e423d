"""preflight lists overlaps by path."""

import json


def overlaps(repo, **scopes):
    tickets = [{"id": name, "title": "x", "scope": scope} for name, scope in scopes.items()]
    repo.write(".adlc/tickets.json", json.dumps({"tickets": tickets}))
    return repo.findings(command="preflight")


def test_all_who_share_a_path_are_one_finding(empty):
    scopes = {f"T{number:02}": ["README.md"] for number in range(30)}
    [found] = overlaps(empty, **scopes, apart=["a.js"])
    message, *details = found["message"].splitlines()
    assert message == "30 tasks could collide at README.md"
    assert details == [f"`README.md`: {', '.join(list(scopes)[:20])}, and 10 more"]


def test_paths_that_the_same_tasks_share_are_one_finding(empty):
    found = overlaps(empty, A=["src/**", "z.js"], B=["src/a.js", "src/b.js"], C=["z.js"])
    assert [each["message"].splitlines()[0] for each in found] == [
        "A and B could collide at src/a.js and 1 other path",
        "A and C could collide at z.js",
    ]


def test_a_waiver_for_one_task_does_not_cover_the_others_at_its_path(repo):
    for slug in "abc":
        repo.task(slug, scope="[ README.md ]", source=False)
    repo.write(".add-git.yaml", "waivers:\n  - {code: scope_overlap, path: .add/tasks/b.md, reason: agreed}\n")
    severities = {found["path"]: found["severity"] for found in repo.findings(command="preflight")}
    assert severities == {".add/tasks/c.md": "error"}
