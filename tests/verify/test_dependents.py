import pytest

PRICE = ".add/tasks/price.md"


@pytest.fixture
def shop(repo):
    """`cart` is frozen and run, and needs what `price` gives."""
    repo.task("price")
    repo.task("cart", needs="[ /tasks/price.md#gives ]")
    repo.freeze("cart")
    repo.run("cart")
    repo.add_git("sync")
    repo.commit()
    return repo


def test_stale_shows_the_old_and_new_text_and_a_new_run_cures_it(shop):
    assert shop.add_git("stale").code == 0
    shop.edit(PRICE, "returns cents", "returns euros")

    result = shop.add_git("stale")
    assert result.code == 1
    assert "was  S1 price(x) returns cents\n    now  S1 price(x) returns euros" in result.stdout
    [dependent] = shop.add_git("stale", "--format", "json").json["dependents"]
    assert dependent["task"] == "cart"
    assert dependent["provider"] == "/tasks/price.md"

    shop.commit()
    shop.append("src/cart/code.py", "IN_EUROS = 1\n")
    shop.cure(shop.finding("dependent_stale")["fix"])
    assert shop.lacks("dependent_stale")
    shop.commit()
    assert shop.lacks("dependent_stale")


def test_the_commit_that_changes_gives_names_the_dependents_once(shop):
    shop.add_git("install")
    shop.edit(PRICE, "returns cents", "returns euros")
    assert "warn[dependent_stale] cart needs tasks/price.md#gives" in shop.commit().stderr

    shop.edit(PRICE, "one function", "two functions")
    assert shop.commit().output == ""


def test_other_edits_and_other_spellings_of_the_provider_are_quiet(shop):
    shop.edit(PRICE, "gives:\n  - S1 price(x) returns cents", 'gives: [ "S1 price(x) returns cents" ]  # agreed')
    shop.edit(PRICE, "one function", "two functions")
    shop.edit(PRICE, "\n", "\r\n")
    assert shop.add_git("stale").code == 0


def test_a_renamed_provider_is_the_same_provider(shop):
    shop.git("mv", PRICE, ".add/tasks/cost.md")
    shop.edit(".add/tasks/cart.md", "price.md", "cost.md")
    assert shop.add_git("stale").code == 0

    shop.edit(".add/tasks/cost.md", "returns cents", "returns euros")
    assert shop.add_git("stale").code == 1


def test_renaming_the_dependent_does_not_hide_a_change(shop):
    shop.edit(PRICE, "returns cents", "returns euros")
    shop.commit()
    shop.git("mv", ".add/tasks/cart.md", ".add/tasks/basket.md")
    shop.git("mv", ".add/tasks/cart.d", ".add/tasks/basket.d")
    shop.edit(".add/tasks/basket.md", "cart.d", "basket.d")
    shop.commit()
    assert "basket needs" in shop.add_git("stale").stdout


@pytest.mark.parametrize("how", ["was dropped", "is gone"])
def test_a_provider_that_is_dropped_or_gone(shop, how):
    shop.remove(PRICE) if how == "is gone" else shop.engine("drop", "price", "--reason", "not needed")
    assert how in shop.finding("dependent_stale")["message"]

    shop.drop_lines(".add/tasks/cart.md", "needs:")
    assert shop.lacks("dependent_stale")


@pytest.mark.parametrize(
    ("ref", "old"),
    [("price.md", "returns cents"), ("tasks/price.md#plan", "one function"), ("../specs/domain.md#D1", "are cents")],
)
def test_each_kind_of_ref_and_fragment(repo, ref, old):
    repo.task("price")
    repo.engine("learn", "ddd", "prices are cents", "--evidence", "x")
    repo.task("cart", needs=ref)
    repo.freeze("cart")
    repo.commit()
    assert repo.add_git("stale").code == 0

    repo.edit(".add/specs/domain.md" if "D1" in ref else PRICE, old, "something else")
    assert repo.add_git("stale").code == 1


def test_a_change_on_another_branch_is_named_by_the_merge_that_brings_it(repo):
    repo.task("price")
    repo.add_git("install")
    repo.commit()
    repo.switch("cart", "main")
    repo.task("cart", needs="price.md")
    repo.freeze("cart")
    repo.commit()
    repo.switch("main")
    repo.edit(PRICE, "returns cents", "returns euros")
    repo.commit()

    assert repo.git("merge", "cart").output.count("dependent_stale") >= 1
    assert repo.add_git("stale").code == 1


def test_a_shallow_clone_cannot_say_what_a_task_saw(shop):
    shop.edit(PRICE, "returns cents", "returns euros")
    shop.commit()
    result = shop.clone("shallow", "--depth=1").add_git("stale")
    assert result.code == 2
    assert "git fetch --unshallow" in result.stderr
