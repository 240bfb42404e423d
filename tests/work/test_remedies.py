import shlex

import pytest
from support.policy import PERSON


def test_the_next_step_at_the_human_floor_is_a_persons(repo):
    repo.task("price", sensitivity="security")
    assert "a person must run: add-git freeze price" in repo.ok("status", "price").stdout
    repo.ok("freeze", "price", *PERSON)

    result = repo.record_run("price")

    assert "next: a person must run: add-git gate price PASS" in result.output


@pytest.mark.parametrize(("root", "folder"), [(".add", "shop"), ("shop/.add", ".")])
def test_a_cure_names_the_right_one_of_two_tasks_from_any_folder(repo, root, folder):
    repo.task("price")
    repo.write("shop/.add/index.md", repo.read(".add/index.md"))
    repo.write("shop/.add/tasks/price.md", repo.read(".add/tasks/price.md"))
    repo.write("shop/src/price/code.py", "PRICE = 2\n")
    repo.write(".add-git.yaml", "bundles: [.add, shop/.add]\n")
    repo.land()
    printed = repo.ok("freeze", "price", cwd=root).stdout.partition("next: add-git ")[2]
    arguments = shlex.split(printed.partition("<test command>")[0])

    repo.add_git(*arguments, *repo.test_command(1), cwd=folder)

    assert "act: run" in repo.read(f"{root}/tasks/price.md")
