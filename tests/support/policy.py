"""A team's trunk with its settings, and the ways in which a host joins a branch to it."""

REQUIRED = "policy: required\n"
BASE = ("--base", "main")
PERSON = ("--by", "ann", "--authority", "human")
LINES = "".join(f"line {number}\n" for number in range(20))


def plan(repo, settings=REQUIRED, **tasks):
    """Land the settings and these frozen tasks on main. HEAD is then a branch that names no task."""
    repo.write(".add-git.yaml", settings)
    for slug, keys in tasks.items():
        repo.task(slug, **keys)
        repo.ok("freeze", slug, *PERSON)
    repo.land()


def finish(repo, slug, *signing):
    repo.ok("run", slug, "--", *repo.test_command())
    repo.ok("gate", slug, "PASS", *signing)
    repo.ok("sync")
    repo.commit(slug)


def trunk_edits(repo, path):
    """Main adds a last line to the file. HEAD stays where it is."""
    branch = repo.git("branch", "--show-current").stdout.strip()
    repo.switch("main")
    repo.append(path, "from the trunk\n")
    repo.commit("A hotfix")
    repo.switch(branch)


def join(repo, how, branch="work"):
    """Detach HEAD at what a host would make of the branch and main."""
    if how == "rebase":
        repo.git("switch", "-q", "--detach", branch)
        repo.git("rebase", "-q", "main")
        return
    repo.git("switch", "-q", "--detach", "main")
    repo.git("merge", "-q", {"merge": "--no-ff", "squash": "--squash"}[how], branch)
    if how == "squash":
        repo.commit("Squashed")
