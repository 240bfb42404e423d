from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source import finder, import_graph
from add_git.source.languages import read
from add_git.source.reader import Asserts

GO = b"""package shop

const Rate = 2

func (c *Cart[T]) Total() int { return 1 }
func TestMain(m *testing.M) {}
func Testimony() {}
func TestTotal(t *testing.T) { same(t, Price(1), 2) }
func same(tb testing.TB, one, other int) { if one != other { tb.Fail() } }
func ExamplePrice() {
	fmt.Println(Price(1))
	// Output: 2
}
"""
RUST_CODE = """pub struct Cart;
impl Cart {
    pub fn price(n: u8) -> u8 { assert!(n > 0); %s }
}
"""
RUST_TESTS = """/// Of the cart.
#[cfg(test)]
mod tests {
    fn same(one: u8, other: u8) { assert_eq!(one, other); }
    #[test]
    fn calls() { Cart::price(1); }
    #[tokio::test]
    // Why.
    async fn compares() { same(Cart::price(1), %s); }
    #[test]
    #[should_panic]
    fn refuses() { Cart::price(0); }
}
"""


def rust(text):
    return read("a.rs", text.encode())


def snapshot_of(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    return WorkingTree(Repository(str(repo.path)))


def test_go_has_the_tests_that_go_test_runs():
    tests = read("a_test.go", GO).tests

    assert {test.name: test.asserts for test in tests} == dict.fromkeys(
        ["TestTotal", "ExamplePrice"], Asserts.SOMETHING
    )


def test_go_names_a_method_with_its_type():
    assert {("Rate",), ("Cart", "Total"), ("same",)} <= read("a.go", GO).defined_names


def test_an_assertion_in_the_rust_under_test_is_none_of_the_tests():
    asserts = {test.name: test.asserts for test in rust(RUST_CODE % "n" + RUST_TESTS % 1).tests}

    assert asserts == {"calls": Asserts.NOTHING, "compares": Asserts.SOMETHING, "refuses": Asserts.SOMETHING}


def test_the_names_of_rust_leave_out_its_tests():
    assert rust(RUST_CODE % "n" + RUST_TESTS % 1).defined_names == {("Cart",), ("price",), ("Cart", "price")}


def test_one_versions_rust_tests_go_on_the_others_code():
    old = rust(RUST_TESTS % 1 + RUST_CODE % "n")
    new = rust(RUST_CODE % "2 * n" + RUST_TESTS % 2)

    assert old.with_tests_of(new).decode().split() == (RUST_CODE % "n" + RUST_TESTS % 2).split()


def test_a_rust_test_goes_into_the_module_that_held_it():
    old = rust("mod cart { fn a() {} }\n#[cfg(not(test))] fn b() {}\n")
    new = rust("mod cart { #[test] fn t() {} }\nmod tax { #[test] fn u() {} }\n")

    grafted = rust(old.with_tests_of(new).decode())

    assert [(*test.parents, test.name) for test in grafted.tests] == [("cart", "t")]
    assert ("b",) in grafted.defined_names


def test_a_rust_test_is_found_by_the_name_that_cargo_gives_it(empty):
    text = RUST_CODE % "n" + RUST_TESTS % 1
    found = finder.TestFinder.with_inline_tests(snapshot_of(empty, {"src/cart/mod.rs": text, "src/tax.rs": text}))

    assert found.files("cart::tests::calls") == ["src/cart/mod.rs"]
    assert found.files("calls") == ["src/cart/mod.rs", "src/tax.rs"]


def test_a_rust_helper_in_another_file_asserts_for_a_test(empty):
    files = {
        "tests/a.rs": "mod common;\n#[test]\nfn compares() { common::same(price(1), 1); }\n",
        "tests/common/mod.rs": "pub fn same(one: u8, other: u8) { assert_eq!(one, other); }\n",
    }
    found = finder.TestFinder(snapshot_of(empty, files))

    assert found.asserts(found.tests("compares")[0]) == Asserts.SOMETHING


def test_neither_language_is_in_the_import_graph(empty):
    graph = import_graph.build(snapshot_of(empty, {"a_test.go": GO.decode(), "a.rs": RUST_TESTS % 1, "a.py": ""}))

    assert list(graph.links) == ["a.py"]
