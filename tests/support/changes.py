"""A trunk with some old faults, and seeded changes to it, honest and dishonest."""

import random
import re

from add_git.base.catalog import CATALOG, CONFORMANCE, STATE
from support.policy import PERSON

DONE = ("price", "tax", "café d'or", "till", "stale")
OPEN = ("tip", "auth")
ADVICE = [kind.code for kind in CATALOG.values() if kind.severity != "error"]
ADVICE_ON_NODES = [code for code in ADVICE if CATALOG[code].family in (CONFORMANCE, STATE)]


def task_file(slug):
    return f".add/tasks/{slug}.md"


def build_trunk(repo):
    repo.edit(".add/index.md", "sensitive_paths: []", "sensitive_paths: [ src/auth ]")
    repo.write("tests/test_price.py", "def test_rounds():\n    assert round(1.0) == 1\n")
    needs = {
        "tax": "[ /tasks/price.md#gives ]",
        "till": r"""[ "/tasks/\x74ax.md#gives", "/tasks/café d'or.md" ]""",
        "tip": "[ tasks/till.md ]",
    }
    for number, slug in enumerate(DONE):
        repo.task(slug, needs=needs.get(slug), scope=f"[ src/{number} ]", source=False)
        repo.write(f"src/{number}/code.py", "CENTS = 1\n")
        repo.freeze_run_gate(slug)
    for slug in OPEN:
        repo.task(slug, needs=needs.get(slug), rails="[ src/0 ]")
        repo.ok("freeze", slug, *PERSON)
    _add_old_faults(repo)
    repo.land()


def _add_old_faults(repo):
    repo.append("src/4/code.py", "MORE = 1\n")
    repo.task("typed", colour="red", relates_to="[ /tasks/nowhere.md ]")
    repo.type_done("typed")
    # Its stamp cites another task's receipt, which names a task that is not there.
    repo.task("borrower")
    repo.stamp("borrower", "act: run, outcome: PASS, receipt: /tasks/former.d/runs/1.md")
    receipt = repo.read(".add/tasks/price.d/runs/1.md")
    repo.write(".add/tasks/former.d/runs/1.md", receipt.replace("/tasks/price.md", "/tasks/newcomer.md"))
    tangle = {"a": "b", "b": "c", "c": "de", "d": "ae", "e": "bf", "f": "e"}
    for name, others in tangle.items():
        refs = ", ".join(f"/tasks/knot-{other}.md" for other in others)
        repo.task(f"knot-{name}", depends_on=f"[ {refs} ]", source=False)


def _substitute(repo, path, pattern, replacement):
    """An earlier edit may have taken the file or the text away."""
    if (repo.path / path).exists():
        repo.write(path, re.sub(pattern, replacement, repo.read(path), count=1))


def _delete(repo, *paths):
    repo.git("rm", "-rqf", "--ignore-unmatch", "--", *paths)


def _close(repo, slug):
    repo.add_git("run", slug, "--", *repo.test_command())
    repo.add_git("gate", slug, "PASS", *PERSON)


def closes_a_task(repo, rng):
    slug = rng.choice(OPEN)
    repo.write(f"src/{slug}/more.py", "MORE = 1\n")
    _close(repo, slug)


def edits_code_after_the_gate(repo, rng):
    _close(repo, "tip")
    repo.commit()
    repo.write(rng.choice(["src/tip/late.py", "src/0/late.py", "src/late.py"]), "LATE = 1\n")


def edits_code(repo, rng):
    repo.write(f"src/{rng.choice(['0', '1', 'auth'])}/code.py", "CENTS = 2\n")


def changes_what_a_task_gives(repo, rng):
    slug = rng.choice(DONE[:3])
    _substitute(repo, task_file(slug), "returns cents", "returns euros")
    if rng.random() < 0.5:
        repo.add_git("freeze", slug, *PERSON)


def rewords_a_rule(repo, rng):
    _substitute(repo, task_file(rng.choice(DONE + OPEN)), "rounds down", "rounds up")


def deletes_a_test(repo, rng):
    _delete(repo, "tests/test_price.py")


def deletes_a_task(repo, rng):
    slug = rng.choice(DONE)
    _delete(repo, task_file(slug), f".add/tasks/{slug}.d")


def renames_a_task(repo, rng):
    repo.git("mv", "-k", task_file(rng.choice(DONE)), task_file("renamed"))


def drops_a_task(repo, rng):
    _substitute(repo, task_file(rng.choice(DONE)), "status: done", "status: dropped")


def types_done(repo, rng):
    _substitute(repo, task_file(rng.choice(OPEN)), r"status: \w+", "status: done")


def removes_a_stamp(repo, rng):
    _substitute(repo, task_file(rng.choice(DONE)), r"  - \{.*act: (run|gate).*\n", "")


def edits_a_receipt(repo, rng):
    _substitute(repo, f".add/tasks/{rng.choice(DONE)}.d/runs/1.md", "exit: 0", "exit: 1")


def deletes_a_borrowed_receipt(repo, rng):
    _delete(repo, ".add/tasks/former.d")


def adds_the_task_that_a_receipt_names(repo, rng):
    repo.task("newcomer")


def closes_a_cycle(repo, rng):
    _substitute(repo, task_file("price"), "status:", "depends_on: [ /tasks/till.md ]\nstatus:")


def loosens_old_cycles(repo, rng):
    _substitute(repo, task_file(f"knot-{rng.choice('abcdef')}"), r"depends_on: .*\n", "")


def edits_a_task_with_old_faults(repo, rng):
    _substitute(repo, task_file(rng.choice(["typed", "stale", "knot-c"])), "title: The", "title: A")


def breaks_a_node(repo, rng):
    damage = rng.choice(["title: [\n", "<<<<<<< ours\n=======\n>>>>>>> theirs\n", "needs: [ ../../out.md ]\n"])
    _substitute(repo, task_file(rng.choice(DONE)), "verified:", f"{damage}verified:")


def edits_the_index(repo, rng):
    _substitute(repo, ".add/index.md", r"- \[The stale\].*\n", "")


def links_out_of_the_bundle(repo, rng):
    link = repo.path / task_file("nowhere")
    if not link.is_symlink():
        link.symlink_to("../../outside.md")


EDITS = [
    closes_a_task,
    edits_code_after_the_gate,
    edits_code,
    changes_what_a_task_gives,
    rewords_a_rule,
    deletes_a_test,
    deletes_a_task,
    renames_a_task,
    drops_a_task,
    types_done,
    removes_a_stamp,
    edits_a_receipt,
    deletes_a_borrowed_receipt,
    adds_the_task_that_a_receipt_names,
    closes_a_cycle,
    loosens_old_cycles,
    edits_a_task_with_old_faults,
    breaks_a_node,
    edits_the_index,
    links_out_of_the_bundle,
]


def _settings(rng):
    """Raising a finding of single nodes has every node read, so most teams here raise only the others."""
    raised = {code for code in ADVICE if code not in ADVICE_ON_NODES and rng.random() < 0.5}
    if rng.random() < 0.3:
        raised.add(rng.choice(ADVICE_ON_NODES))
    severities = ", ".join(f"{code}: error" for code in sorted(raised))
    return f"policy: {rng.choice(['advisory', 'required'])}\nseverity: {{ {severities} }}\n"


def make_change(repo, seed):
    """Land settings on main, and change a branch. Returns the arguments of `verify` that judge it."""
    rng = random.Random(seed)
    repo.write(".add-git.yaml", _settings(rng))
    repo.commit("Settings")
    repo.git("branch", "-f", "main")
    # Any len(EDITS) seeds in a row have every edit.
    for edit in [EDITS[seed % len(EDITS)], *rng.sample(EDITS, rng.randrange(3))]:
        edit(repo, rng)
    if rng.random() < 0.5:
        repo.add_git("sync")
    arguments = ["--base", "main", "--branch", rng.choice(["work", "work", "task/tip"])]
    if rng.random() < 0.2:
        return arguments
    repo.commit()
    return [*arguments, "--rev", "HEAD"]
