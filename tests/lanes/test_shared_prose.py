"""Shared files in `land`, `resolve`, `preflight` and `affected`."""

import pytest
from support.lanes import assert_landed, build, stopped, trunk_changes

SHARED = "shared: [CHANGELOG.md, uv.lock, requirements.txt]\n"


@pytest.fixture
def sharing(shop):
    shop.write(".add-git.yaml", SHARED)
    for path in ("CHANGELOG.md", "uv.lock", "requirements.txt"):
        shop.write(path, "old\n")
    shop.commit()
    return shop


def add_line(repo, line, path="CHANGELOG.md"):
    repo.append(path, f"{line}\n")
    repo.commit(line, hooks=False)


def diverge(repo, path="CHANGELOG.md"):
    repo.switch("side", "main")
    add_line(repo, "side", path)
    repo.switch("main")
    add_line(repo, "trunk", path)


@pytest.mark.rotated
def test_two_lanes_land_their_lines_with_no_new_receipt_though_the_trunk_moves(sharing):
    sharing.task("tax", kind="refactor", scope="[ src/tax, CHANGELOG.md ]")
    sharing.commit()
    for slug in ("price", "tax"):
        add_line(build(sharing, slug), slug)
    trunk_changes(sharing, "elsewhere.py")
    assert sharing.lacks("lane_conflict", command="preflight")

    for slug in ("price", "tax"):
        assert sharing.ok("land", slug, "--format", "json", "--", *sharing.test_command()).json["steps"] == []

    assert_landed(sharing, "price", "tax")
    assert sharing.read("CHANGELOG.md") == "old\nprice\ntax\n"
    assert sharing.ok("affected", "CHANGELOG.md", "--format", "json").json["receipts"] == []


@pytest.mark.parametrize("operation", [("merge", "side"), ("rebase", "main", "side"), ("cherry-pick", "side")])
def test_resolve_keeps_both(sharing, operation):
    diverge(sharing)
    assert sharing.git(*operation, check=False).code == 1

    sharing.ok("resolve")

    assert sharing.read("CHANGELOG.md") == "old\ntrunk\nside\n"
    assert sharing.show("CHANGELOG.md", "") == "old\ntrunk\nside\n"


def test_resolve_leaves_a_file_that_a_person_has_edited(sharing):
    diverge(sharing)
    sharing.git("merge", "side", check=False)
    sharing.write("CHANGELOG.md", "mine\n")

    assert sharing.add_git("resolve").code == 1
    assert sharing.read("CHANGELOG.md") == "mine\n"


@pytest.mark.parametrize("path", ["uv.lock", "requirements.txt"])
def test_a_conflict_in_a_file_that_tools_read_still_stops(sharing, path):
    add_line(build(sharing, "price"), "lane", path)
    add_line(sharing, "trunk", path)

    assert sharing.finding("lane_conflict", command="preflight")["path"] == path
    assert "conflicts with main" in stopped(sharing, "price")


@pytest.mark.parametrize("why", ["rail", "sensitive", "shared only by the branch"])
def test_prose_that_is_not_shared_for_this_merge_still_stops(sharing, why):
    if why == "rail":
        sharing.task("price", rails="[ CHANGELOG.md ]")
    elif why == "sensitive":
        sharing.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ CHANGELOG.md ]")
    else:
        sharing.remove(".add-git.yaml")
    sharing.commit(hooks=False)
    diverge(sharing)
    sharing.switch("side")
    sharing.write(".add-git.yaml", SHARED)
    sharing.commit(hooks=False)
    sharing.git("merge", "main", check=False)

    assert "CHANGELOG.md" in [left["path"] for left in sharing.add_git("resolve", "--format", "json").json["left"]]
