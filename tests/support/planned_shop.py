"""A bundle with two milestones, and a task at each beat."""

from support.repo import Repo

CRITERIA = """\
- [x] prices are exact (← price)
- [ ] fees are charged (← fee)
- [ ] ~~tips are taken~~ 2026-12-01"""


def plan_shop(path):
    shop = Repo(path)
    shop.git("init", "-q")
    shop.ok("init", "Shop", "--goal", "sell things")
    shop.ok("new", "milestone", "pay", "--title", "Paying", "--goal", "take money")
    shop.edit(".add/milestones/pay.md", "- [ ] <what is true when it is reached> (← <task>)", CRITERIA)
    shop.ok("new", "milestone", "ship", "--title", "Shipping", "--goal", "send parcels")
    shop.task("price", milestone="pay")
    shop.task("tax", milestone="pay", depends_on="[ /tasks/price.md ]")
    shop.task("fee", milestone="pay", depends_on="[ /tasks/tax.md ]")
    shop.task("tip", milestone="pay")
    shop.task("parcel", milestone="ship", depends_on="[ /tasks/fee.md ]")
    shop.task("label", milestone="ship")
    shop.edit(".add/tasks/label.md", "The label", "Étiquette")

    shop.freeze_run_gate("price")
    shop.ok("freeze", "tax")
    shop.record_run("tax")
    shop.ok("gate", "tax", "RISK-ACCEPTED", "--by", "bob", "--reason", "one rate is unconfirmed")
    shop.ok("freeze", "fee", "--by", "cy")
    shop.record_run("fee", exit=1, test_negative="fail")
    shop.ok("drop", "tip", "--reason", "not wanted")
    shop.ok("sync")
    shop.commit()
    return shop
