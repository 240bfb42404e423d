"""Which file an import leads to, and the cache behind the graph."""

import json

import pytest
from support.code import graph_of, working_tree, write_all

from add_git.git.snapshot import Committed
from add_git.git.uncommitted import Staged
from add_git.source import finder, import_graph, reach
from add_git.source.languages import read_source
from add_git.source.reader import Asserts

MANY = {f"m{number}.py": f"import m{number + 1}\n" for number in range(import_graph.QUICK_FILES + 1)}
CACHE = ".git/add-git/code-links.json"

TSCONFIG = {
    "web/tsconfig.json": '{ "extends": "../base", /* a comment */ "include": ["**/*"], }',
    "base.json": '{"extends": "./web/tsconfig.json", "compilerOptions": {"baseUrl": "x", "paths": {"$/*": ["y/*"]}}}',
}
WORKSPACE = {"p/package.json": '{"name": "@s/p", "exports": {".": {"import": "./dist/a.js"}, "./x/*": "./y/*.js"}}'}


@pytest.mark.parametrize(
    ("importer", "text", "target", "others"),
    [
        ("a/b/c.py", "from ..d import e", "a/d.py", {}),
        ("a/b.py", "from . import c", "a/c.py", {"a/__init__.py": ""}),
        ("a/b.py", "from . import name", "a/__init__.py", {}),
        ("tests/t.py", "import a.b", "src/a/b.py", {"other/a/b.py": ""}),
        ("one/t.py", "from a.b import c", "two/src/a/b/c.py", {}),
        ("t.py", "import json, tool", "scripts/tool.py", {"scripts/json.py": ""}),
        ("a/b.ts", "import './c.js'", "a/c.ts", {}),
        ("a/b.jsx", "require('../c')", "c/index.js", {"c/package.json": "[broken"}),
        ("a/b.js", "import('./é.json?raw')", "a/é.json", {}),
        ("web/a.ts", "import '$/b'", "x/y/b.tsx", TSCONFIG),
        ("web/a.ts", "import 'b'", "x/b.ts", TSCONFIG),
        ("q/a.ts", "import '@s/p'", "p/src/a.ts", WORKSPACE),
        ("q/a.ts", "import '@s/p/x/b'", "p/y/b.js", WORKSPACE),
        ("a.js", "import '#b'", "c.js", {"package.json": '{"imports": {"#b": "./c.js"}}'}),
    ],
)
def test_import_leads_to_its_file(empty, importer, text, target, others):
    graph = graph_of(empty, {importer: text, target: "", **others})

    assert graph.imports_of(importer) == [target]


def test_each_snapshot_has_its_own_graph(empty):
    write_all(empty, {**MANY, "a.py": "import m1"})
    empty.commit()
    empty.write("a.py", "import m2")
    empty.git("add", "a.py")
    empty.write("a.py", "import m3")
    tree = working_tree(empty)

    assert import_graph.build(Committed(tree.repo, empty.rev())).imports["a.py"] == ["m1.py"]
    assert import_graph.build(Staged(tree.repo)).imports["a.py"] == ["m2.py"]
    assert import_graph.build(tree).imports["a.py"] == ["m3.py"]


def test_graph_is_quick_once_it_is_cached(empty):
    write_all(empty, MANY)
    assert import_graph.build_if_quick(working_tree(empty)) is None

    uncached = graph_of(empty)

    assert import_graph.build_if_quick(working_tree(empty)).links == uncached.links


def test_damaged_cache_is_not_believed(empty):
    graph_of(empty, MANY)
    empty.edit(CACHE, '"m1"', '"m2"')

    assert graph_of(empty).imports["m0.py"] == ["m1.py"]


def test_file_that_is_edited_while_it_is_read_does_not_spoil_the_cache(empty):
    write_all(empty, MANY)
    tree = working_tree(empty)
    tree.files("")
    empty.write("m0.py", "import m9\n")
    import_graph.build(tree)

    assert graph_of(empty, MANY).imports["m0.py"] == ["m1.py"]


def test_callers_are_found_through_a_re_export(empty):
    files = {
        "shop/__init__.py": "from .price import total\nother = 1",
        "shop/price.py": "",
        "cart.py": "from shop import total",
        "mail.py": "from shop import other",
    }

    assert reach.callers(graph_of(empty, files), ["shop/price.py"]) == ["cart.py", "shop/__init__.py"]


def test_docs_mention_a_file_by_its_whole_path(empty):
    files = {"README.md": "See src/a.py.", "docs/link.md": "[a](../src/a.py#L3)", "docs/other.md": "old/src/a.py"}
    write_all(empty, files)

    assert reach.docs(working_tree(empty), ["src/a.py"]) == ["README.md", "docs/link.md"]


@pytest.mark.parametrize(("home", "expected"), [("tests/sums.py", Asserts.SOMETHING), ("sums.py", Asserts.NOTHING)])
def test_helper_in_another_file_asserts_for_a_test_unless_it_is_the_code_under_test(empty, home, expected):
    graph = graph_of(empty, {home: "def same(a): assert a", "tests/test_a.py": "import sums\ndef test(): sums.same(1)"})
    [test] = read_source(graph.snapshot, "tests/test_a.py").tests

    assert finder.TestFinder(graph.snapshot).asserts(finder.FoundTest("tests/test_a.py", test)) == expected


def test_graph_command_gives_files_as_json_and_names_what_it_cannot_read(empty):
    write_all(empty, {"a.py": "import b", "b.py": "import ("})

    result = empty.ok("graph", "--code", "--format", "json")

    assert json.loads(result.stdout)["files"] == {"a.py": {"imports": ["b.py"]}, "b.py": {"imports": []}}
    assert "b.py does not parse" in result.stderr


@pytest.mark.parametrize(("drawing", "arrow"), [("mermaid", "n0 --> n1"), ("dot", "n0 -> n1;")])
def test_graph_command_draws_folders(empty, drawing, arrow):
    write_all(empty, {"app/a.py": "import shop.b", "app/c.py": "import shop.b, a", "shop/b.py": ""})

    lines = empty.ok("graph", "--code", "--format", drawing).stdout.splitlines()

    assert [line.strip() for line in lines if "> " in line] == [arrow]
