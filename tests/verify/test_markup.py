"""Text stays text in a job summary, as a markdown parser reads it, and the page fits."""

import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from add_git.base.finding import Finding
from add_git.base.text import visible
from add_git.verify import markup, summary
from add_git.verify.severity import Verdict

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>&|~@#$!-+=:.1a é\n", "```", "<b>", "&amp;", "https://x.example", "www.", "\x1b"]
# `##[` starts a command of GitHub's runner, and is broken up on purpose.
TEXTS = (
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(lambda text: text.strip() and "##[" not in text)
)


def inline_tokens(page):
    return [token.children for token in PARSER.parse(page) if token.type == "inline"]


@given(TEXTS)
def test_text_is_shown_as_it_was_written(text):
    (tokens,) = inline_tokens(f"- {markup.escaped(text)}")

    assert {token.type for token in tokens} <= {"text", "code_inline"}
    assert "".join(token.content for token in tokens) == visible(text).strip()


@given(TEXTS)
def test_code_stays_in_its_cell(text):
    row = markup.table_row(markup.code(text.strip()), "next")

    *_, (cell,), (following,) = inline_tokens(f"{markup.table_head('a', 'b')}\n{row}")

    assert cell.type == "code_inline"
    assert cell.content == visible(text.strip())
    assert following.content == "next"


@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_no_line_ends_a_code_block(lines):
    assert [token.type for token in PARSER.parse(markup.code_block("diff", lines))] == ["fence"]


def test_what_github_would_link_is_code():
    (tokens,) = inline_tokens(markup.escaped("ask @ann or a@b.example, see #12 GH-3 www.x.example http://x :tada: now"))

    as_text = " ".join(token.content for token in tokens if token.type == "text")

    assert as_text.split() == ["ask", "or", "see", "now"]


def test_a_long_page_fits_github_keeps_its_errors_and_says_what_it_cut():
    warning = Finding("scope_widened", "a.md", 1, "é<" * 500, "freeze again", severity="warn")
    error = Finding("type_empty", "z.md", 1, "no type", "add one")

    page = summary.render(Verdict([*[warning] * 400, error], notes=("n" * 2**20, "a short note")))

    assert len(page.replace("\n", "\r\n").encode()) < 2**20
    assert "type_empty" in page
    assert f"Cut to fit a job summary: {400 - page.count('scope_widened')} findings." in page
    assert "Cut to fit a job summary: 1 note." in page
    assert "a short note" in page


def test_the_least_important_section_is_cut_first_but_never_whole():
    sections = [markup.Section("###", [noun * 100] * 1500, noun) for noun in ("rule", "file", "task")]

    page = markup.page("top", sections)

    assert re.findall(r"Cut to fit a job summary: \d+ (\w+)", page) == ["files", "tasks"]
    assert page.count("file" * 100) > page.count("task" * 100) > 0
