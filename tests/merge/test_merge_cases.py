"""Each folder of cases/ holds base.md, ours.md, theirs.md and the expected.md that the driver must write."""

import shutil
from pathlib import Path

import pytest
from support.repo import Repo

CASES = sorted((Path(__file__).parent / "cases").iterdir())


def drive(folder, marker_size="7"):
    return Repo(folder).add_git("merge-driver", "base.md", "ours.md", "theirs.md", marker_size, ".add/specs/domain.md")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    folder = shutil.copytree(case, tmp_path / "case")
    expected = (case / "expected.md").read_bytes().decode()

    result = drive(folder)

    assert (folder / "ours.md").read_bytes().decode() == expected
    assert result.code == (10 if "<<<<<<<" in expected else 0)


@pytest.mark.parametrize("name", ["keys-rival-titles-stop", "prose-rival-lines-stop"])
def test_markers_follow_the_users_size_and_style(empty, name):
    shutil.copytree(CASES[0].with_name(name), empty.path, dirs_exist_ok=True)
    empty.git("config", "merge.conflictStyle", "diff3")

    drive(empty.path, "9")

    markers = [line for line in empty.read("ours.md").splitlines() if line[:1] in ("<", "|", "=", ">")]
    assert markers == ["<" * 9 + " ours", "|" * 9 + " base", "=" * 9, ">" * 9 + " theirs"]
