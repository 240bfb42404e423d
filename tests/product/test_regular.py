"""The shortcuts that speed takes must change no result."""

import json
import random
import shutil

import pytest
import typer.main
from hypothesis import given, settings
from hypothesis import strategies as st

from add_git.bundle.node import Node
from add_git.cli import verdicts
from add_git.cli.app import build
from add_git.compile import graph
from add_git.frontmatter import fast_reader, reader
from add_git.frontmatter.values import literal
from add_git.load import cache

words = st.lists(st.sampled_from([*"ab/.é*:,#'\"\\[]{}-&|\t\xa0", " ", "a", "a b", "x.md#gives"]), max_size=4).map(
    "".join
)
values = st.one_of(
    words,
    words.map('"{}"'.format),
    words.map("'{}'".format),
    st.lists(words, max_size=2).map(", ".join).map("[ {} ]".format),
    words.map("{{ by: {}, at: a }}".format),
    words.map('{{ path: {}, blob: "sha1:0a" }}'.format),
)
starts = st.sampled_from(
    ["key:", "test_cmd:", "computation:", "verified:", "receipt:\n  scope_digest:", "receipt:\n  k:"]
)
fields = st.one_of(
    st.builds("{} {}\n".format, starts, values),
    st.builds(
        lambda key, items: f"{key}\n" + "".join(f"{'  ' * (key.count(':'))}- {item}\n" for item in items),
        starts,
        st.lists(values, max_size=2),
    ),
)


@settings(max_examples=3000)
@given(st.lists(fields, min_size=1, max_size=2))
def test_the_quick_reader_equals_the_line_reader_on_all_that_it_accepts(lines):
    text = f"---\n{''.join(lines)}---\nbody\n"
    if quick := fast_reader.read(text):
        slow = reader.read(text.split("\n"))
        assert slow.problem is None
        assert literal(quick[0]) == {field.key: literal(field.value) for field in slow.fields}
        assert quick[1] == {field.key: field.span.start for field in slow.fields}


def test_the_quick_reader_accepts_what_the_tools_write(repo):
    repo.done_task("price")
    repo.task("tax")
    repo.freeze_run_gate("tax")
    repo.engine("run", "price", "--", "true")
    assert all(
        fast_reader.read(repo.read(f".add/tasks/{name}.md"))
        for name in ("price", "tax", "price.d/runs/2", "tax.d/runs/1")
    )


@given(st.lists(st.sampled_from(["## A", "## a ", "## B", "text", "", "---", "#  x"]), max_size=8), st.booleans())
def test_a_section_is_found_by_offsets_as_it_would_be_by_lines(body, with_frontmatter):
    lines = ["---", "type: Task", "---"] * with_frontmatter + body
    node = Node("", "\n".join(lines))
    heads = [at for at in range(node.body_start, len(lines)) if lines[at].startswith("## ")] + [len(lines)]
    for name in "AB":
        first = next((n for n, at in enumerate(heads[:-1]) if lines[at][3:].strip().upper() == name), None)
        assert node.section(name) == (
            ("", 0, []) if first is None else (name, heads[first], lines[heads[first] + 1 : heads[first + 1]])
        )


@given(
    st.dictionaries(
        words,
        st.dictionaries(
            words, st.recursive(words, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=4)
        ),
    )
)
def test_graph_json_is_what_the_json_module_would_write(rows):
    text = graph.render(rows)
    assert text == json.dumps(json.loads(text), indent=1, sort_keys=True) + "\n"


@pytest.mark.parametrize("command", verdicts.OPTIONS)
def test_the_options_that_bypass_typer_are_typers_own(command):
    declared = typer.main.get_command(build(command)).commands[command].params
    assert {
        name + "=" * (not option.is_flag): option.name for option in declared for name in option.opts
    } == verdicts.OPTIONS[command]


@pytest.mark.parametrize("seed", range(2))
def test_a_warm_cache_gives_what_a_cold_or_damaged_one_does(installed, monkeypatch, seed):
    monkeypatch.setattr(cache, "WORTH_KEEPING", 2)
    repo, dice, folder = installed, random.Random(seed), installed.path / ".git/add-git"
    repo.task("t0")
    for step in range(1, 12):
        slugs = sorted(path.stem for path in (repo.path / ".add/tasks").glob("t*.md"))
        slug = dice.choice(slugs)
        dice.choice(
            [
                *[lambda: repo.done_task(f"t{step}", needs=f"[ /tasks/{slug}.md ]")] * 2,  # noqa: B023
                lambda: repo.edit(f".add/tasks/{slug}.md", "title: The", "title: The new"),  # noqa: B023
                lambda: repo.edit(f".add/tasks/{slug}.md", "returns", "returns new"),  # noqa: B023
                lambda: (repo.path / f".add/tasks/link{step}.md").symlink_to(f"{slug}.md"),  # noqa: B023
            ]
        )()
        repo.git("add", "--all")
        results = []
        for state in ("warm", "cold", "damaged"):
            if state == "cold":
                shutil.rmtree(folder, ignore_errors=True)
            for file in folder.glob("*") if state == "damaged" else ():
                file.write_bytes(file.read_bytes().replace(b"The", b"Tha"))
            results.append((repo.add_git("hook", "pre-merge-commit"), repo.add_git("sync"), repo.git("diff").stdout))
            repo.git("checkout", "-q", "--", ".")
        assert results[0] == results[1] == results[2]
        if dice.random() < 0.7:
            repo.commit(hooks=False)
    assert list(folder.glob("*.json"))
