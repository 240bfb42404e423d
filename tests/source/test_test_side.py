from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source import finder


def sides(repo, *, tests, product):
    """The files that are taken for the wrong side."""
    for path, text in (tests | product).items():
        repo.write(path, text)
    return finder.test_side(WorkingTree(Repository(str(repo.path))), [*tests, *product]) ^ set(tests)


def test_a_word_in_the_path_does_not_make_a_test(empty):
    product = {"testimony.py": "class Testimony:\n    def testify(self): ...\n", "ab-test.js": "export const a = 1\n"}
    names = ["contest.py", "latest.js", "spec.go", "test_runner.go", "src/spec.rs", "Special.java", "Testimonial.cs"]
    product |= dict.fromkeys([*names, "src/main/java/ApiSpec.java"], "")

    assert not sides(empty, tests={}, product=product)


def test_what_a_runner_collects_is_a_test(empty):
    names = ["test_a.py", "conftest.py", "a.spec.ts", "a_test.go", "tests/a.rs", "PriceTest.java", "App.Tests/Price.cs"]
    tests = dict.fromkeys([*names, "TestPrice.java", "PriceSpec.scala", "check_price.py"], "")
    tests |= {"shop/tests.py": "def test_a(): ...\n", "testprice.py": "class A(TestCase): ...\n"}

    assert not sides(empty, tests=tests, product={"pytest.ini": "[pytest]\npython_files = check_*.py\n"})


def test_what_lies_among_the_tests_is_theirs_unless_the_product_loads_it(empty):
    tests = {"tests/test_a.py": "import helpers, pkg.testing.clock\n", "tests/helpers.py": "import pkg.testing.fake\n"}
    tests |= dict.fromkeys(["src/pkg/testing/fake.py", "fixtures/a.json", "api/testdata/a.go", "setupTests.js"], "")
    product = {
        "src/pkg/__init__.py": "from pkg.testing.clock import now\n",
        "src/pkg/testing/__init__.py": "",
        "src/pkg/testing/clock.py": "from . import zones\n",
        "src/pkg/testing/zones.py": "",
    }

    assert not sides(empty, tests=tests, product=product)


def test_a_go_package_among_the_tests_is_theirs_unless_the_product_imports_it(empty):
    tests = {"api/a_test.go": 'import "x.org/api/testutil"\n', "api/testutil/a.go": "package testutil\n"}
    product = {
        "api/go.mod": "module x.org/api\n",
        "api/a.go": 'import "x.org/api/testing"\n',
        "api/testing/a.go": 'import "x.org/api/fixtures"\n',
        "api/fixtures/a.go": "package fixtures\n",
    }

    assert not sides(empty, tests=tests, product=product)


def test_a_rust_module_is_the_tests_if_it_is_built_only_for_them(empty):
    tests = {"src/checks.rs": "mod deep;\n", "src/checks/deep.rs": "", "tests/common/mod.rs": ""}
    product = {"src/lib.rs": "pub mod testing;\n#[cfg(test)]\nmod checks;\n", "src/testing/mod.rs": ""}

    assert not sides(empty, tests=tests, product=product)
