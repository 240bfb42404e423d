import re

from support.paths import PROJECT
from support.repo import Repo

from add_git.cli.app import build
from add_git.findings.catalog import CATALOG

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


def test_every_finding_is_named_in_a_test():
    tests = "".join(path.read_text() for path in (PROJECT / "tests").rglob("test_*.py"))
    assert [code for code in CATALOG if code not in tests] == []
