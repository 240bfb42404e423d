import ast
import re

from support.paths import PROJECT
from support.repo import Repo

from add_git.base.catalog import CATALOG
from add_git.cli.app import build

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]


def test_the_tutorials_commands_print_what_it_shows(tmp_path):
    blocks = re.findall(r"```(sh|text)\n(.*?)```", (PROJECT / "docs/tutorial.md").read_text(), re.S)
    shell = Repo(tmp_path)
    last_folder = tmp_path / "folder"
    printed = ""
    for (kind, text), (following, _) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if kind == "sh":
            script = f"trap 'pwd > {last_folder}' EXIT\n{text}"
            printed = shell.sh("sh", "-ec", script, check=following != "text").output
            shell = Repo(last_folder.read_text().strip())
        else:
            assert set(text.splitlines()) <= set(printed.splitlines()), printed
    assert shell.dirty == ""


def test_every_link_leads_to_a_page_and_a_heading():
    for page in PAGES:
        for target, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            file = page.parent / (target or page.name)
            assert file.exists(), (page.name, target)
            if heading:
                assert f"#-{heading}\n" in file.read_text().lower().replace(" ", "-"), (page.name, target, heading)


def test_every_command_is_in_the_manual():
    manual = (PROJECT / "docs/commands.md").read_text()
    assert [command.name for command in build().registered_commands if f"`{command.name}" not in manual] == []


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
