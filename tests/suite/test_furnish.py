"""What a new worktree is given, and how a kept one follows its sources."""

import os
import socket
import sys

import pytest

from add_git.suite.furnish import furnish, is_made_again, mirror


@pytest.fixture
def home(empty):
    empty.write(".gitignore", "node_modules/\n.env\n.venv/\n_version.py\n")
    empty.write(".worktreeinclude", ".env\n.venv/\n")
    empty.write("package-lock.json", "{}\n")
    empty.write("packages/money/index.js", "")
    empty.commit()
    empty.write("node_modules/left-pad/index.js", "1")
    return empty


@pytest.fixture
def other(home):
    return home.worktree("other")


def furnished(worktree, *sources, kept=False):
    return furnish(str(worktree.path), [str(source.path) for source in sources], kept=kept)


def test_packages_are_copies_whose_links_lead_into_the_new_worktree(home, other):
    home.write("packages/money/node_modules/big/index.js", "2")
    home.write("node_modules/.cache/built", "")
    (home.path / "node_modules/relative").symlink_to("../packages/money")
    (home.path / "node_modules/absolute").symlink_to(home.path / "packages/money")

    furnished(other, home)
    other.write("node_modules/left-pad/index.js", "patched")

    assert home.read("node_modules/left-pad/index.js") == "1"
    assert other.read("packages/money/node_modules/big/index.js") == "2"
    assert (other.path / "node_modules/relative").resolve() == other.path / "packages/money"
    assert (other.path / "node_modules/absolute").resolve() == other.path / "packages/money"
    assert not (other.path / "node_modules/.cache").exists()


def test_packages_come_from_the_first_source_with_the_same_lock_file(home, other):
    lane = home.worktree("lane")
    lane.write("package-lock.json", '{"new": 1}\n')
    lane.write("node_modules/left-pad/index.js", "2")
    other.write("package-lock.json", '{"new": 1}\r\n')

    assert furnished(other, home, lane).install == ""
    assert other.read("node_modules/left-pad/index.js") == "2"


def test_another_lock_file_takes_the_copy_away_and_names_the_install_command(home, other):
    furnished(other, home, kept=True)
    other.write("package-lock.json", '{"new": 1}\n')

    assert furnished(other, home, kept=True).install == f"(cd {other.path} && npm ci)"
    assert not (other.path / "node_modules").exists()

    other.write("node_modules/left-pad/index.js", "installed")
    assert furnished(other, home, kept=True).install == ""
    assert other.read("node_modules/left-pad/index.js") == "installed"


def test_a_kept_worktree_follows_the_originals_and_keeps_none_that_was_deleted(home, other):
    home.write(".env", "KEY=1")
    home.write("packages/money/_version.py", "v = 1")
    home.sh(sys.executable, "-m", "venv", "--without-pip", ".venv")
    furnished(other, home, kept=True)
    assert other.read("packages/money/_version.py") == "v = 1"
    assert furnished(other, home, kept=True).notes == []

    home.write(".env", "KEY=22")
    other.write("node_modules/left-pad/index.js", "broken")
    furnished(other, home, kept=True)
    assert other.read(".env") == "KEY=22"
    assert other.read("node_modules/left-pad/index.js") == "1"

    home.git("clean", "-qfdx")
    furnished(other, home, kept=True)
    assert other.git("status", "--porcelain", "--ignored").stdout == ""


def test_a_virtualenv_has_the_packages_of_the_original_and_the_code_of_its_own_worktree(home, other):
    home.sh(sys.executable, "-m", "venv", "--without-pip", ".venv")
    [site] = home.path.glob(".venv/lib/*/site-packages")
    (site / "dependency.py").write_text("")
    (site / "shop.pth").write_text(f"{home.path}/src\n")
    program = "import dependency, shop\nprint(shop.__file__)\n"
    home.write(".venv/bin/tool", f"#!{home.path}/.venv/bin/python\n{program}").chmod(0o755)
    copy = home.clone("a copy")
    for each in (home, other, copy):
        each.write("src/shop.py", "")

    furnished(other, home)
    furnished(copy, other)

    assert other.sh(".venv/bin/tool").stdout == f"{other.path}/src/shop.py\n"
    assert copy.sh(".venv/bin/tool").stdout == f"{copy.path}/src/shop.py\n"
    assert list(other.path.rglob("dependency.py")) == []


def test_a_mirror_drops_extras_skips_sockets_and_writes_through_no_link(home, other, monkeypatch):
    home.write("data/kept", "new")
    home.write("mine", "mine")
    other.write("data/extra/file", "")
    (other.path / "data/kept").symlink_to(home.path / "mine")
    monkeypatch.chdir(home.path / "data")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")

    mirror(str(home.path / "data"), str(other.path / "data"))

    assert os.listdir(other.path / "data") == ["kept"]
    assert other.read("data/kept") == "new"
    assert home.read("mine") == "mine"


def test_caches_and_installed_packages_are_made_again(home):
    home.write("target/CACHEDIR.TAG", "")
    home.write("env/pyvenv.cfg", "")
    entries = ["target", "env/bin", "a/node_modules", "a/__pycache__", "dist", ".env"]

    assert [entry for entry in entries if not is_made_again(str(home.path), entry)] == ["dist", ".env"]


def test_a_lane_says_how_to_use_its_virtualenv(shop):
    shop.append(".git/info/exclude", ".venv/\n")
    shop.sh(sys.executable, "-m", "venv", "--without-pip", ".venv")

    said = shop.ok("lane", "price").stdout

    activate = said.partition("to use it, in the lane: ")[2].splitlines()[0]
    lane = said.partition("next: cd ")[2].strip()
    assert shop.sh("sh", "-c", f"cd {lane} && {activate} && command -v python").stdout == f"{lane}/.venv/bin/python\n"
