from support.policy import BASE, finish, plan


def test_check_that_never_failed_is_named(repo):
    plan(repo, price={})
    repo.record_run("price", exit=1, test_rounds="fail")
    finish(repo, "price")

    found = repo.finding("never_red", *BASE)

    assert found["severity"] == "info"
    assert found["message"].splitlines()[1:] == ["test_negative"]
    assert found["fix"].startswith("none is needed")


def test_checks_that_were_red_first_are_quiet(repo):
    plan(repo, price={})
    repo.record_run("price", exit=1, test_rounds="fail", test_negative="fail")
    finish(repo, "price")

    assert repo.lacks("never_red", *BASE)


def test_pass_that_the_base_has_is_quiet(repo):
    plan(repo, price={})
    finish(repo, "price")
    repo.land()
    repo.append(".add/tasks/price.md", "A note.\n")
    repo.commit()

    assert repo.lacks("never_red", *BASE)
