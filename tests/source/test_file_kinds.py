import pytest

from add_git.source import file_kinds


@pytest.mark.parametrize("path", ["CHANGELOG.md", "CHANGELOG.mdx", "README.MD", "docs/requirements.md", "AUTHORS"])
def test_prose_selects_no_test_and_keeps_both_sides(path):
    assert file_kinds.is_prose(path)
    assert file_kinds.is_mergeable_text(path)


@pytest.mark.parametrize("path", ["requirements.txt", "docs/requirements/dev.txt", "docs/CMakeLists.txt", "uv.lock"])
def test_a_file_that_a_tool_reads_is_neither(path):
    assert not file_kinds.is_prose(path)
    assert not file_kinds.is_mergeable_text(path)


@pytest.mark.parametrize("path", ["words.txt", "templates/mail.md"])
def test_a_text_that_code_may_read_is_no_prose_but_keeps_both_sides(path):
    assert not file_kinds.is_prose(path)
    assert file_kinds.is_mergeable_text(path)


@pytest.mark.parametrize("path", ["uv.lock", "web/package-lock.json", "npm-shrinkwrap.json", "go.sum"])
def test_every_lock_file_is_among_the_settings(path):
    assert file_kinds.is_settings(path)


@pytest.mark.parametrize("path", ["features/login.feature", "cli.bats", "api/fee_test.go"])
def test_a_file_that_is_selected_as_a_test_is_never_sabotaged(path):
    assert file_kinds.is_named_as_any_test(path)
    assert file_kinds.is_collected_by_name(path)
