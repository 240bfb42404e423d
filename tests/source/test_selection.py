"""Which test files a change reaches."""

import pytest
from support.code import graph_of

from add_git.source.reach import select

PYTHON = "tests/a/test_a.py"
SCRIPT = "web/a.test.ts"
BYSTANDER = {"tests/b/test_b.py": "import other", "other.py": ""}

REACHED = {
    "transitive import": ("shop/b.py", {PYTHON: "import shop.a", "shop/a.py": "from . import b"}),
    "constant": ("shop/b.py", {PYTHON: "from shop.b import RATE"}),
    "conftest": ("shop/b.py", {PYTHON: "", "tests/a/conftest.py": "import shop.b"}),
    "import_module": ("shop/b.py", {PYTHON: "import_module('shop.b')"}),
    "data file": ("data/rates.json", {PYTHON: "import rates", "rates.py": "open('data/rates.json')"}),
    "subprocess": ("shop/b.py", {PYTHON: "run(['python', 'bin/go.py'])", "bin/go.py": "import shop.b"}),
    "unusual path": ("app/[id]/é 1.csv", {SCRIPT: "read('app/[id]/é 1.csv')"}),
    "path in parts": ("data/rates.txt", {PYTHON: "ROOT / 'data' / 'rates.txt'"}),
    "shell script": ("bin/go.py", {PYTHON: "run('sh bin/go.sh -x', shell=True)", "bin/go.sh": "python bin/go.py"}),
    "python -m": ("src/shop/__main__.py", {PYTHON: "run(['python', '-m', 'shop'])"}),
    "command": ("shop/b.py", {PYTHON: "run(['my-shop'])", "pyproject.toml": 'my-shop = "shop.b:main"'}),
    "patch": ("shop/b.py", {PYTHON: "patch('shop.b.RATE')"}),
    "parent package": ("shop/b.py", {PYTHON: "import shop.a", "shop/a.py": "", "shop/__init__.py": "from .b import *"}),
    "jest.mock": ("web/b.ts", {SCRIPT: "jest.mock('./b')"}),
    "set-up file": ("web/b.ts", {SCRIPT: "", "web/jest.config.js": "x = { setupFiles: ['<rootDir>/b.ts'] }"}),
    "component": ("web/b.ts", {SCRIPT: "import './c.vue'", "web/c.vue": "<script>import b from './b'</script>"}),
}
GUESSED = {
    "computed import": ("shop/plugins/b.py", {PYTHON: "import_module(f'shop.plugins.{name}')"}),
    "plugin search": ("shop/b.py", {PYTHON: "import shop", "shop/__init__.py": "iter_modules(__path__)"}),
    "folder of data": ("tests/a/cases/one.txt", {PYTHON: "(HERE / 'cases').iterdir()"}),
    "computed path": ("web/lang/en.ts", {SCRIPT: "import(`./lang/${name}.ts`)"}),
    "alias in code": ("web/lib/b.ts", {SCRIPT: "import '$lib/b'"}),
    "minified import": ("web/b.ts", {SCRIPT: "import './c.js'", "web/c.js": "a();" * 2000}),
}


@pytest.mark.parametrize("is_deleted", [False, True], ids=["changed", "deleted"])
@pytest.mark.parametrize("way", REACHED)
def test_test_that_reaches_a_file_is_selected_alone(empty, way, is_deleted):
    changed, files = REACHED[way]
    if not is_deleted:
        empty.write(changed, "")

    selection = select(graph_of(empty, BYSTANDER | files), [changed])

    assert selection.to_run() == sorted(files.keys() & {PYTHON, SCRIPT})


@pytest.mark.parametrize("way", GUESSED)
def test_guess_selects_a_test_but_leaves_the_file_unreached(empty, way):
    changed, files = GUESSED[way]

    selection = select(graph_of(empty, {changed: "", **BYSTANDER, **files}), [changed])

    assert selection.tests == sorted(files.keys() & {PYTHON, SCRIPT})
    assert selection.unreached == [changed]


@pytest.mark.parametrize(
    ("changed", "text"),
    [("alone.py", ""), ("main.go", ""), ("used.py", "def broken(:"), ("package.json", "{}"), ("tests/out.md", "")],
)
def test_unreached_file_selects_the_critical_tests_or_all(empty, changed, text):
    graph = graph_of(empty, {PYTHON: "import used; open('package.json')", changed: text, **BYSTANDER})

    selection = select(graph, [changed])

    assert selection.unreached == [changed]
    assert selection.to_run() == [PYTHON, "tests/b/test_b.py"]
    assert selection.to_run([PYTHON]) == [PYTHON]


@pytest.mark.parametrize("changed", ["README.md", "tests/test_deleted.py"])
def test_prose_and_a_deleted_test_select_nothing(empty, changed):
    assert select(graph_of(empty, {"README.md": "", **BYSTANDER}), [changed]).to_run() == []


def test_helpers_are_not_test_files(empty):
    files = {
        "pytest.ini": "[pytest]\npython_files = check_*.py test*.py",
        "check_a.py": "",
        "app/tests.py": "class A(TestCase): ...",
        "app/testing.py": "def make(): ...",
        "test/a.js": "it('adds', () => {})",
        "test/helpers.js": "export const valid = /a/.test(b)",
    }

    assert graph_of(empty, files).test_files == ["app/tests.py", "check_a.py", "test/a.js"]
