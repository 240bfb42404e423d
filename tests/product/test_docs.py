import re

from support.paths import PROJECT
from support.repo import Repo

from add_git.cli.app import build
from add_git.findings.catalog import CATALOG

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def test_the_tutorials_commands_print_what_it_shows(tmp_path):
    blocks = re.findall(r"```(sh|text)\n(.*?)```", (PROJECT / "docs/tutorial.md").read_text(), re.S)
    shell = Repo(tmp_path)
    printed = ""
    for (kind, text), (following, _) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if kind == "sh":
            printed = shell.sh("sh", "-ec", text, check=following != "text").output
            shell = Repo(tmp_path / "shop")
        else:
            assert set(text.splitlines()) <= set(printed.splitlines()), printed
    assert shell.dirty == ""


def test_every_link_leads_to_a_page_and_a_heading():
    for page in PAGES:
        for target, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            text = (page.parent / (target or page.name)).read_text().lower().replace(" ", "-")
            assert f"#-{heading}\n" in text or not heading, (page.name, target, heading)


def test_every_command_is_in_the_manual():
    manual = (PROJECT / "docs/commands.md").read_text()
    assert [command.name for command in build().registered_commands if f"`{command.name}" not in manual] == []


def test_every_finding_is_named_in_a_test():
    tests = "".join(path.read_text() for path in (PROJECT / "tests").rglob("test_*.py"))
    assert [code for code in CATALOG if code not in tests] == []
