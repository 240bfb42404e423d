"""Lanes that are built and landed."""

from support.repo import Repo

SLUGS = ("price", "tax", "fee", "tip")


def build(shop, slug):
    lane = Repo(shop.ok("lane", slug).stdout.partition("next: cd ")[2].strip())
    lane.append(f"src/{slug}/code.py", "BUILT = 1\n")
    lane.freeze_run_gate(slug, *["--by", "bob", "--authority", "plan"] * (slug == "tip"))
    lane.ok("learn", "ddd", slug, "--evidence", f"/tasks/{slug}.md")
    lane.commit()
    return lane


def assert_landed(shop, *slugs):
    assert all("BUILT" in shop.read(f"src/{slug}/code.py") for slug in slugs)
    assert shop.dirty == ""
    assert shop.git("branch", "--list", "task/*").stdout == ""
    assert ".lanes" not in shop.git("worktree", "list").stdout
    assert shop.codes("--history") == []


def stopped(shop, *args):
    before = shop.rev("main")
    result = shop.add_git("land", *args)
    assert result.code == 1, result.output
    assert shop.rev("main") == before, result.output
    return result.stderr


def trunk_changes(shop, path):
    shop.write(path, "TRUNK = 1\n")
    shop.commit()
