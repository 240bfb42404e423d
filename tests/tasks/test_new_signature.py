"""The verbs sign with the user's key, or refuse."""

import os
import shutil
import subprocess
import sys
import tempfile

import pytest
from support.policy import BASE, PERSON, trunk_edits
from support.signers import TASK, as_ann, key_of, public_key, reach_main, stamp_line


@pytest.fixture
def agent(signing, monkeypatch):
    """An ssh-agent of this test's own, which alone has ann's private key."""
    if not shutil.which("ssh-agent"):
        pytest.skip("ssh-agent is not installed")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:
        socket = os.path.join(folder, "agent")
        with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as process:
            try:
                process.stdout.readline()
                monkeypatch.setenv("SSH_AUTH_SOCK", socket)
                signing.sh("ssh-add", key_of(signing, "ann"))
                os.remove(key_of(signing, "ann"))
                yield
            finally:
                process.terminate()


@pytest.mark.parametrize(
    ("name", "key", "why"),
    [
        ("cto", None, "no signer named `cto`"),
        ("ann", None, "no key is given"),
        ("ann", "bob", "not a key that the base lists for ann"),
        ("bob", "bob", "no key of bob with human authority"),
    ],
)
def test_claim_without_the_right_key_is_refused(signing, name, key, why):
    options = ["--key", key_of(signing, key)] if key else []

    assert why in signing.refused("freeze", "price", "--by", name, "--authority", "human", *options)


def test_process_stamp_needs_no_key(signing):
    signing.task("tax")

    signing.freeze_run_gate("tax")

    assert "signature" not in signing.read(".add/tasks/tax.md")


def test_key_comes_from_gits_setting(signing):
    signing.git("config", "user.signingkey", key_of(signing, "ann"))

    signing.ok("freeze", "price", *PERSON)

    assert "signature: " in signing.read(TASK)


@pytest.mark.parametrize("setting", ["key::{text}", "{text}", "{path}"])
def test_public_key_signs_through_an_agent(signing, agent, setting):
    path = ".git/ann-key.pub"
    signing.git("config", "user.signingkey", setting.format(text=signing.read(path).strip(), path=path))

    signing.ok("freeze", "price", *PERSON)

    assert "signature: " in signing.read(TASK)


def test_reason_that_cannot_be_written_exactly_is_signed_as_it_is_read(signed):
    reach_main(signed)

    signed.ok("drop", "price", "--reason", 'it\'s "gone",\nthé end', *as_ann(signed))
    signed.commit()

    assert signed.errors(*BASE) == []


def test_renew_signs(signed):
    signed.append("src/price/code.py", "STEP = 5\n")

    signed.ok("renew", "price", *as_ann(signed), "--", *signed.test_command())

    assert "runs/2.md, signed_as: price" in stamp_line(signed, "gate")


def test_land_signs(signed):
    command = signed.test_command_needing("src/price/step.py", "STEP")
    signed.write("src/price/step.py", "STEP = 5\n")
    signed.ok("renew", "price", *as_ann(signed), "--", *command)
    signed.commit()
    signed.git("branch", "-m", "task/price")
    trunk_edits(signed, "src/price/code.py")
    signed.switch("main")

    signed.ok("land", "price", *as_ann(signed), "--", *command)

    assert "runs/3.md, signed_as: price" in stamp_line(signed, "gate")


def test_land_without_a_key_asks_for_one_and_for_no_change_to_the_lane(signed):
    signed.git("branch", "-m", "task/price")
    trunk_edits(signed, "src/price/code.py")
    signed.switch("main")

    result = signed.add_git("land", "price", *PERSON, "--", *signed.test_command())

    assert "fix: add --key <path>" in result.stderr


def test_team_that_lowers_the_finding_may_stamp_without_a_key(signing):
    signing.append(".add-git.yaml", "severity: { stamp_unsigned: warn }\n")
    signing.land()

    assert "warning: a stamp at human authority must be signed" in signing.ok("freeze", "price", *PERSON).stdout


def test_key_is_not_used_without_signers_and_that_is_said(frozen):
    assert "the base lists no signers" in frozen.ok("freeze", "price", *PERSON, "--key", "unused").stdout


def test_missing_ssh_keygen_is_named(signed, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    result = signed.sh(sys.executable, "-m", "add_git", "verify", *BASE, check=False)

    assert result.code == 2
    assert "need ssh-keygen" in result.stderr


def test_file_that_is_no_key_is_named(signing):
    assert "could not sign with this key" in signing.refused("freeze", "price", *PERSON, "--key", ".gitignore")


def test_truncated_public_key_is_named_with_its_line(signing):
    key = public_key(signing, "bob")
    signing.edit(".add-git.yaml", key, key[:-12])
    signing.commit()

    assert ".add-git.yaml:3: this is not an SSH public key" in signing.add_git("verify", *BASE).stderr


def test_private_key_given_in_place_of_its_path_is_not_printed(signing):
    private = signing.read(key_of(signing, "ann"))

    said = signing.refused("freeze", "price", *PERSON, f"--key={private}")

    assert private.splitlines()[2] not in said
