import ast
import os
import re
import shutil

import pytest
import yaml
from support.paths import PROJECT
from support.repo import Repo

from add_git.base.catalog import CATALOG
from add_git.suite.runners import RUNNERS

README = PROJECT / "README.md"
PAGES = [README, PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]
PUBLIC_URL = "https://github.com/OWNER/add-git"

POSTAGE = "def postage(cents):\n    if cents >= 5000:\n        return 0\n    return 400\n"
POSTAGE_TESTS = """\
from postage import postage

def test_a_large_order_is_sent_free():
    assert postage(5000) == 0

def test_a_small_order_pays():
    assert postage(100) is not None
"""
WRITE_PRICE = """\
printf 'def price(euros):\\n    return int(euros * 100)\\n' > price.py
printf 'from price import price\\ndef test_rounds():\\n    assert price(1.999) == 199\\n' > test_price.py
"""


def code_blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.S)


# A block that is added to the README fails here, until a test below runs it.
INSTALL, PROVE, PROVE_PRINTS, THREE_COMMANDS, FRAMEWORK, WORKFLOW, DEVELOP = (text for _, text in code_blocks(README))


@pytest.fixture
def shop(tmp_path):
    """A repository that has never seen add-git."""
    shop = Repo(tmp_path / "shop")
    shop.write(".gitignore", "__pycache__/\n")
    shop.git("init", "-q")
    shop.commit()
    return shop


def add_postage(shop):
    shop.write("postage.py", POSTAGE)
    shop.write("test_postage.py", POSTAGE_TESTS)


def missing_lines(shown, printed):
    return [line for line in shown.splitlines() if line not in printed.splitlines()]


def test_the_readmes_prove_prints_what_it_shows(shop):
    add_postage(shop)

    assert missing_lines(PROVE_PRINTS, shop.sh("sh", "-ec", PROVE).output) == []


def test_the_readmes_three_commands_land_a_task(shop):
    shop.sh("sh", "-ec", re.sub(r"(?m)^# Write .*\n", lambda _: WRITE_PRICE, THREE_COMMANDS))

    assert "status: done" in shop.show(".add/tasks/price.md", "main")
    assert shop.dirty == ""


@pytest.mark.rotated
def test_the_readmes_install_gives_a_command_that_writes_the_workflow(shop, source, tmp_path, monkeypatch):
    # The workflow pins a commit that the remote of the installed repository has.
    clone = source.clone(f"{tmp_path.name}-clone")
    clone.git("remote", "set-url", "origin", PUBLIC_URL)
    monkeypatch.setenv("PIPX_HOME", str(tmp_path / "pipx"))
    monkeypatch.setenv("PIPX_BIN_DIR", str(tmp_path / "bin"))
    monkeypatch.setenv("PIPX_MAN_DIR", str(tmp_path / "man"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)

    shop.sh("sh", "-ec", INSTALL.replace(PUBLIC_URL, clone.path.as_uri()))
    shop.sh("sh", "-ec", WORKFLOW)

    assert f"git+{PUBLIC_URL}@{source.rev()}" in shop.read(".github/workflows/add-git.yml")


@pytest.mark.rotated
def test_the_readmes_framework_settings_prove_a_push(shop, source):
    settings = yaml.safe_load(FRAMEWORK)
    settings["repos"][0] |= {"repo": source.path.as_uri(), "rev": source.rev()}
    shop.write(".pre-commit-config.yaml", yaml.safe_dump(settings))
    shop.commit()
    shop.with_origin()
    shop.sh("pre-commit", "install")
    shop.switch("postage", "main")
    add_postage(shop)
    shop.commit()

    assert missing_lines(PROVE_PRINTS, shop.git("push", "origin", "postage").output) == []


@pytest.mark.rotated
def test_the_readmes_commands_for_a_clone_set_themselves_up(tmp_path, monkeypatch):
    clone = Repo(tmp_path / "clone")
    shutil.copytree(PROJECT, clone.path, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    # The whole suite would start this test again.
    monkeypatch.setenv("PYTEST_ADDOPTS", "tests/bundle/test_pins.py")

    printed = clone.sh("sh", "-ec", DEVELOP).stdout

    assert "error[checks_hollow]" in printed
    assert " passed in " in printed.splitlines()[-1]


def test_the_tutorials_commands_print_what_it_shows(tmp_path):
    blocks = code_blocks(PROJECT / "docs/tutorial.md")
    shell = Repo(tmp_path)
    last_folder = tmp_path / "folder"
    for (kind, text), (_, following) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if kind == "sh":
            result = shell.sh("sh", "-ec", f"trap 'pwd > {last_folder}' EXIT\n{text}", check=False)
            assert bool(result.code) == ("error[" in following), result.output
            shell = Repo(last_folder.read_text().strip())
        else:
            assert missing_lines(text, result.output) == [], result.output
    assert shell.dirty == ""


def as_anchors(text):
    return re.sub("[,']", "", text).lower().replace(" ", "-")


def test_every_link_leads_to_a_page_and_a_heading():
    for page in PAGES:
        for target, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            file = page.parent / (target or page.name)
            assert file.exists(), (page.name, target)
            if heading:
                assert f"#-{heading}\n" in as_anchors(file.read_text()), (page.name, target, heading)


def test_every_runner_is_in_the_manual():
    manual = (PROJECT / "docs/running.md").read_text()
    assert [name for name in RUNNERS if not re.search(rf"[` ]{name}[` ]", manual)] == []


def expects_absence(node):
    if isinstance(node, ast.Compare):
        return isinstance(node.ops[0], ast.NotIn | ast.NotEq)
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "lacks"


def expected_codes(node):
    """The codes that a test expects: a whole string, or `error[code]` as it is printed."""
    if expects_absence(node):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
        yield from re.findall(r"\[(\w+)\]", node.value)
    for child in ast.iter_child_nodes(node):
        yield from expected_codes(child)


def test_a_mention_of_a_code_is_no_expectation():
    source = """
def test_seal_broken(repo):
    # seal_broken
    repo.write(".add-git.yaml", "severity: {seal_broken: info}")
    assert repo.lacks("seal_broken")
    assert "seal_broken" not in repo.codes()
    assert repo.codes() == ["gate_stale"]
"""

    assert CATALOG.keys() & set(expected_codes(ast.parse(source))) == {"gate_stale"}


def test_some_test_expects_each_finding():
    expected = set()
    for path in (PROJECT / "tests").rglob("test_*.py"):
        if path.name != "test_docs.py":
            expected.update(expected_codes(ast.parse(path.read_bytes())))

    assert [code for code in CATALOG if code not in expected] == []
