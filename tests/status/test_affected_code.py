"""What `affected` takes from the import graph."""

import pytest
from support.code import write_all


@pytest.fixture
def mapped(project):
    files = {"util.py": "N = 1\n", "docs/design.md": "See util.py and tax.py.\n", "tests/test_other.py": ""}
    write_all(project, files | {"tax.py": "import util\n" + project.read("tax.py")})
    project.commit()
    project.git("branch", "-f", "main")
    return project


def test_a_file_in_no_scope_has_tests_callers_docs_and_done_tasks(mapped):
    mapped.append("util.py", "M = 2\n")
    mapped.write(".add/graph.json", "{}\n")

    found = mapped.ok("affected", "--format", "json").json

    assert found["tests"] == ["tests/test_tax.py"]
    assert found["callers"] == ["tax.py"]
    assert found["docs"] == ["docs/design.md"]
    assert found["unreached"] == []
    assert found["done_tasks"] == [{"task": "tax", "tests": ["tests/test_tax.py"]}]
    assert "tax: tests/test_tax.py" in mapped.ok("affected").stdout


def test_a_task_is_no_doc(mapped):
    assert mapped.ok("affected", "tax.py", "--format", "json").json["docs"] == ["docs/design.md"]


def test_an_unreached_file_lists_every_test_from_the_current_folder(mapped):
    mapped.write("rates.csv", "1\n")

    assert mapped.ok("affected", "--format", "json").json["unreached"] == ["rates.csv"]
    assert mapped.ok("affected", "--format", "tests", cwd="tests").stdout == "test_other.py\ntest_tax.py\n"


def test_prose_lists_no_test(mapped):
    assert mapped.ok("affected", "docs", "--format", "tests").stdout == ""
