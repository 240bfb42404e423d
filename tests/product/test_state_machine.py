"""Whatever the verbs accept, verify accepts."""

import random

import pytest

SLUGS = ("price", "tax", "fee")
BASE = ("--base", "main")


def verb(repo, dice):
    slug = dice.choice(SLUGS)
    why = ("--reason", "because")
    signing = dice.choice([(), ("--by", "bob", "--authority", "plan"), ("--by", "bob", "--authority", "human")])
    return dice.choice(
        [
            *[["freeze", slug, *signing]] * 3,
            *[["run", slug, "--", *repo.test_command()]] * 4,
            *[["gate", slug, "PASS", *signing]] * 4,
            ["run", slug, "--", *repo.test_command(dice.randint(0, 1), test_rounds=dice.choice(["fail", "skip"]))],
            ["gate", slug, dice.choice(["RISK-ACCEPTED", "HARD-STOP"]), *why, *signing],
            ["reopen", slug, "--to", dice.choice(["direction", "build", "verify"]), *why],
            ["drop", slug, *why],
            ["learn", "ddd", f"lesson {dice.random()}", "--evidence", f"/tasks/{slug}.md"],
        ]
    )


def edit(repo, dice):
    slug = dice.choice(SLUGS)
    task = f".add/tasks/{slug}.md"
    dice.choice(
        [
            lambda: repo.append(f"src/{slug}/code.py", "MORE = 1\n"),
            lambda: repo.edit(task, "returns", "returns new"),
            lambda: repo.edit(task, "rounds down", "rounds down again"),
            lambda: repo.edit(task, "scope: [", f"scope: [ lib{dice.randint(0, 99)},"),
        ]
    )()


def errors(repo):
    return {(found["code"], found["path"]) for found in repo.findings(*BASE) if found["severity"] == "error"}


@pytest.mark.sampled(every=6)
@pytest.mark.parametrize("seed", range(6))
def test_no_accepted_verb_brings_an_error(repo, seed):
    dice = random.Random(seed)
    accepted = set()
    repo.task("price", sensitivity="data")
    repo.task("tax", needs="[ /tasks/price.md#gives ]")
    repo.task("fee", needs="[ /tasks/tax.md ]")
    repo.land()
    known = set()
    for _ in range(50):
        roll = dice.random()
        if roll < 0.12:
            edit(repo, dice)
            known = errors(repo)
        elif roll < 0.3:
            repo.commit()
        elif repo.add_git(*(args := verb(repo, dice))).code == 0 or args[0] == "run":
            accepted.add(args[0])
            now = errors(repo)
            assert now <= known, args
            if args[0] == "gate" and args[2] != "HARD-STOP":
                assert f".add/tasks/{args[1]}.md" not in {path for _, path in now}
            known = now
    assert {"freeze", "run", "gate"} <= accepted
