import pytest
from support.policy import BASE, PERSON, finish, plan


def build(repo, slug, *signing):
    repo.append(f"src/{slug}/code.py", "BUILT = 1\n")
    repo.write(f"src/{slug}/test_{slug}.py", "def test_rounds(): pass\n")
    finish(repo, slug, *signing)


def mend(repo):
    """Paste the one cure that every error prints into a shell, commit, and push."""
    [fix] = {found["fix"] for found in repo.findings(*BASE) if found["severity"] == "error"}
    line = fix.removeprefix("a person must run: ").replace("<why>", "reverted").replace("<name>", "ann")
    repo.sh("sh", "-c", line, cwd="src")
    repo.git("commit", "-qm", "Mend the record")
    repo.git("push", "-q", "origin", "HEAD")
    return fix


@pytest.mark.rotated
@pytest.mark.parametrize(
    ("landing", "revert"),
    [("--no-ff", ["-m", "1", "HEAD"]), ("--squash", ["HEAD"]), ("--ff-only", ["--no-commit", "before..HEAD"])],
)
def test_one_command_mends_a_reverted_landing(installed, landing, revert):
    repo = installed
    plan(repo, price={})
    repo.git("tag", "before")
    build(repo, "price")
    repo.task("tax", needs="[ /tasks/price.md ]")
    repo.ok("freeze", "tax")
    build(repo, "tax")
    repo.switch("main")
    repo.git("merge", "-q", "--no-edit", landing, "work")
    if landing == "--squash":
        repo.commit("Squashed")
    repo.with_origin()
    repo.switch("undo", "main")
    repo.git("revert", "--no-edit", *revert)

    mend(repo)

    assert repo.dirty == ""
    assert repo.codes(*BASE, "--rev", "HEAD") == ["contract_changed"]
    assert "status: build" in repo.show(".add/tasks/tax.md")


def test_a_person_drops_a_reverted_sensitive_task(installed):
    repo = installed
    repo.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ src/auth/ ]")
    plan(repo, auth={})
    build(repo, "auth", *PERSON)
    repo.git("branch", "-f", "main")
    repo.with_origin()
    repo.git("revert", "--no-edit", "HEAD")

    fix = mend(repo)

    assert fix.startswith("a person must run: ")
    assert repo.errors(*BASE) == []


def test_on_the_tasks_own_branch_it_is_dropped(installed):
    repo = installed
    plan(repo, price={})
    build(repo, "price")
    repo.git("branch", "-f", "main")
    repo.with_origin()
    repo.switch("task/price", "main")
    repo.git("revert", "--no-edit", "HEAD")

    mend(repo)

    assert repo.errors(*BASE) == []
