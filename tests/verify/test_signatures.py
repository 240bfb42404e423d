"""`stamp_unsigned`: what a signature survives, and what it does not cover."""

import re

import pytest
from support.policy import BASE, PERSON, join, trunk_edits
from support.signers import TASK, append_line, as_ann, entry, key_of, public_key, reach_main, stamp_line

RECEIPT = ".add/tasks/price.d/runs/1.md"


def objections(repo, *options):
    found = repo.findings(*BASE, *options)
    return [each["message"] for each in found if each["code"] == "stamp_unsigned" and each["severity"] == "error"]


def cure(repo):
    repo.cure(repo.finding("stamp_unsigned", *BASE)["fix"].replace("<path>", key_of(repo, "ann")))
    repo.commit()


def strip_signatures(repo):
    repo.write(TASK, re.sub(r", signed_as: .* }", " }", repo.read(TASK)))


def copy_task(repo, slug):
    for path in (TASK, RECEIPT):
        repo.write(path.replace("price", slug), repo.read(path).replace("/tasks/price", f"/tasks/{slug}"))


def rename_task(repo, slug):
    copy_task(repo, slug)
    repo.git("rm", "-rq", TASK, ".add/tasks/price.d")


@pytest.mark.parametrize("how", ["rebase", "squash"])
def test_signature_survives_new_commits(signed, how):
    trunk_edits(signed, ".gitignore")
    join(signed, how)

    assert signed.errors(*BASE) == []


def test_signature_survives_a_rename_that_is_squashed(signed):
    rename_task(signed, "cost")
    signed.commit()
    join(signed, "squash")

    assert signed.errors(*BASE) == []


def test_signature_survives_crlf(signed):
    for path in (TASK, RECEIPT):
        signed.write(path, signed.read(path).replace("\n", "\r\n"))
    signed.commit()

    assert signed.errors(*BASE) == []


def test_signature_survives_a_receipt_that_resolve_renumbers(signing):
    signing.ok("install")
    signing.ok("freeze", "price", *as_ann(signing))
    signing.land()
    other = signing.clone("other", "--branch", "main")
    other.record_run("price", test_other="pass")
    other.commit()
    signing.record_run("price")
    signing.ok("gate", "price", "PASS", *as_ann(signing))
    signing.commit()
    signing.switch("main")
    signing.git("pull", "-q", "--ff-only", other.path, "main")
    signing.git("switch", "-qc", "merged")
    signing.git("merge", "work", check=False)

    signing.ok("resolve")
    signing.commit(hooks=False)

    assert "runs/2.md" in stamp_line(signing, "gate")
    assert objections(signing) == []


def test_the_engine_reads_a_signed_task(signed):
    assert signed.engine("status", "--all").code == 0
    signed.assert_compiled_exactly()


def test_the_log_leaves_signatures_out(signed):
    assert "signature" not in signed.read(".add/log.md")


def test_typed_stamps_fail_until_a_signer_stamps_again(signed):
    strip_signatures(signed)
    signed.commit()
    assert objections(signed, "--new") == [
        "this freeze claims human authority, but it has no signature",
        "this gate claims human authority, but it has no signature",
    ]

    cure(signed)
    cure(signed)

    assert signed.errors(*BASE) == []


def test_the_commit_hook_stops_a_typed_stamp(signing):
    signing.ok("install")
    signing.stamp("price", "act: freeze, authority: human")

    assert "stamp_unsigned" in signing.commit(check=False).stderr


@pytest.mark.parametrize(
    ("path", "old", "new", "why"),
    [
        (TASK, "act: gate, authority: human, outcome: PASS", "act: gate, authority: human, outcome: RISK-ACCEPTED, "
         "reason: late", "another verdict"),
        (TASK, "scope: src/price,", "scope: src,", "another verdict, seal"),
        (TASK, "by: ann", "by: bob", "no key of bob with human authority"),
        (TASK, "by: ann", "by: cto", "no signer named `cto`"),
        (RECEIPT, "src/price/code.py", "src/price/other.py", "not the run that was signed"),
    ],
)  # fmt: skip
def test_edit_voids_the_gates_signature(signed, path, old, new, why):
    signed.edit(path, old, new)
    signed.commit()

    assert re.match(f"this gate .*{why}", objections(signed)[-1])


def test_copy_in_another_task_does_not_count(signed):
    copy_task(signed, "tax")
    signed.commit()

    assert [why.partition(" but ")[2] for why in objections(signed)] == ["its signature was made for price"] * 2


def test_copy_under_the_name_that_a_renamed_task_had_does_not_count(signed):
    closed = signed.rev()
    rename_task(signed, "cost")
    reach_main(signed)
    signed.git("checkout", closed, "--", TASK, RECEIPT)
    signed.commit()

    assert "also stands in tasks/cost.md" in objections(signed)[0]


def test_deleted_task_cannot_be_brought_back_with_its_signatures(signed):
    closed = signed.rev()
    reach_main(signed)
    signed.git("rm", "-rq", TASK, ".add/tasks/price.d")
    reach_main(signed)
    signed.git("checkout", closed, "--", TASK, RECEIPT)
    signed.commit()

    assert "which was deleted" in objections(signed)[0]


def test_repeated_gate_does_not_count(signed):
    reach_main(signed)
    append_line(signed, stamp_line(signed, "gate"))
    signed.commit()

    assert "that of an earlier stamp" in objections(signed)[0]


def test_gate_cannot_be_moved_past_a_hard_stop(signed):
    passed = stamp_line(signed, "gate")
    signed.ok("gate", "price", "HARD-STOP", "--reason", "it leaks")
    signed.edit(TASK, passed, "")
    append_line(signed, passed)
    signed.commit()

    assert len(objections(signed)) == 1


def test_key_that_the_change_adds_does_not_count(signing):
    signing.append(".add-git.yaml", entry(signing, "eve", "human"))
    signing.land()
    signing.ok("freeze", "price", "--by", "eve", "--authority", "human", "--key", key_of(signing, "eve"))
    signing.commit()
    signing.git("branch", "-f", "main", "main~")

    assert objections(signing) == ["this freeze claims human authority, but the base lists no signer named `eve`"]


def test_change_cannot_waive_it_or_turn_signing_off(signed):
    strip_signatures(signed)
    signed.write(".add-git.yaml", "waivers: [{ code: stamp_unsigned, path: '**', reason: trust me }]\n")
    signed.commit()

    assert len(objections(signed)) == 2


def test_malformed_key_in_the_base_leaves_signing_on(signing):
    settings = signing.read(".add-git.yaml")
    signing.write(".add-git.yaml", f"signers: [{{ name: ann, key: {public_key(signing, 'ann')} }}]\n")
    signing.land()
    signing.write(".add-git.yaml", settings)
    signing.stamp("price", "act: freeze, authority: human")
    signing.commit()

    assert len(objections(signing)) == 1


def test_typed_drop_of_a_done_task_fails_until_it_is_signed(signed):
    reach_main(signed)
    signed.stamp("price", "act: drop, authority: human, reason: unused")
    signed.edit(TASK, "status: done", "status: dropped")
    signed.commit()
    assert objections(signed) == ["this drop claims human authority, but it has no signature"]

    cure(signed)

    assert objections(signed) == []


def test_stamps_older_than_the_signers_stand(repo):
    repo.task("price")
    repo.freeze_run_gate("price", *PERSON)
    repo.write(".add-git.yaml", f"signers:\n{entry(repo, 'ann', 'human')}")
    repo.land()
    repo.append(TASK, "A note.\n")
    repo.commit()

    assert objections(repo) == []
    assert audited(repo) == []


def audited(repo):
    return [each["message"] for each in repo.findings("--history") if each["code"] == "stamp_unsigned"]


def test_history_shows_unsigned_stamps_even_after_the_signers_are_gone(signed):
    strip_signatures(signed)
    signed.git("reset", "-q", "--soft", "main")
    reach_main(signed)
    signed.write(".add-git.yaml", "")
    reach_main(signed)

    assert audited(signed) == [
        "this freeze claims human authority, but it has no signature",
        "this gate claims human authority, but it has no signature",
    ]


def test_history_accepts_a_renamed_task_whose_key_was_removed_later(signed):
    rename_task(signed, "cost")
    reach_main(signed)
    signed.write(".add-git.yaml", f"signers:\n{entry(signed, 'bob', 'plan')}")
    reach_main(signed)

    assert audited(signed) == []


def test_history_refuses_a_key_that_came_with_its_stamp(signed):
    signed.git("switch", "-q", "main")
    signed.write(".add-git.yaml", f"signers:\n{entry(signed, 'bob', 'plan')}")
    signed.commit(hooks=False)
    signed.git("merge", "-q", "--no-ff", "--no-commit", "@{-1}")
    signed.append(".add-git.yaml", entry(signed, "ann", "human"))
    signed.commit(hooks=False)

    assert "this gate claims human authority, but the base lists no signer named `ann`" in audited(signed)


def test_summary_says_which_stamps_are_signed(signed):
    signed.stamp("price", "act: gate, authority: human, outcome: PASS")
    signed.commit()

    summary = signed.add_git("verify", *BASE, "--format", "markdown").stdout.replace("\\", "")

    assert "frozen by ann (human, signed)" in summary
    assert "PASS by ann (human, not signed)" in summary
