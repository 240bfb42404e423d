"""`init`."""

SPEC = ".add/specs/domain.md"


def test_init_writes_eight_files_ignores_the_graph_and_never_overwrites(empty):
    empty.ok("init")
    assert len(list((empty.path / ".add").rglob("*.md"))) == 8
    assert empty.git("check-ignore", ".add/graph.json").code == 0
    assert empty.codes() == []

    empty.append(".add/PROJECT.md", "Mine.\n")
    empty.remove(SPEC)
    assert empty.ok("init").stdout.splitlines()[0] == f"wrote {SPEC}"
    assert empty.read(".add/PROJECT.md").endswith("Mine.\n")
