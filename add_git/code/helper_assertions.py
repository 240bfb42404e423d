"""What a test asserts, with the helpers that it calls in other files."""

from add_git.code import file_kinds
from add_git.code.facts import Asserts, Test
from add_git.code.import_graph import ImportGraph
from add_git.code.snapshot_sources import read_sources


def asserts(graph: ImportGraph, path: str, test: Test) -> Asserts:
    """Helpers are found by name. An `assert` or a `raise` in the code under test is no assertion of the test."""
    strongest = test.asserts
    if strongest == Asserts.SOMETHING:
        return strongest
    sources = [source for _, source in read_sources(graph.snapshot, _support_files(graph, path))]
    asked: set[str] = set()
    calls = set(test.outside_calls)
    while calls:
        asked |= calls
        answers = [source.assertions(None, calls) for source in sources]
        strongest = max([strongest, *(found for found, _ in answers)])
        calls = {name for _, outside_calls in answers for name in outside_calls} - asked
    return strongest


def _support_files(graph: ImportGraph, test_file: str) -> list[str]:
    waiting = graph.imports_of(test_file)
    for modules in graph.modules_for(test_file):
        waiting += modules.loaded_for_test(test_file)
    found = set()
    while waiting:
        path = waiting.pop()
        if path not in found and file_kinds.is_test_support(path):
            found.add(path)
            waiting += graph.imports_of(path)
    return sorted(found)
