"""Whether the compiled files are what the nodes compile to."""

from collections.abc import Iterable, Iterator, Mapping

from add_git.bundle import layout
from add_git.bundle.node import Node
from add_git.checks.case import Case
from add_git.checks.finding import Finding
from add_git.compile.files import Compiled, blockers, compile_files
from add_git.errors import Refusal
from add_git.load.bundle import Bundle


def held(bundle: Bundle) -> dict[str, str]:
    """The compiled files that the snapshot has."""
    return {name: text for name in layout.COMPILED if (text := bundle.text(name)) is not None}


def recompile(bundle: Bundle, current: Mapping[str, str], more: Iterable[Node] = ()) -> Compiled:
    nodes = [*(bundle.nodes() if layout.GRAPH in current else bundle.main_nodes), *more] if current else []
    if unreadable := blockers(nodes):
        places = (
            f"{bundle.full(node.path)}:{node.problem.line}: {node.problem.reason}"
            for node in unreadable
            if node.problem
        )
        raise Refusal("a node cannot be read, so nothing was compiled", "mend it, then add-git sync", *places)
    return compile_files(nodes, current)


def stale(case: Case) -> Iterator[Finding]:
    try:
        behind = recompile(case.bundle, held(case.bundle)).behind
    except Refusal as refusal:
        message = "it cannot be compared with its nodes, since one cannot be read"
        yield case.finding("compiled_stale", next(iter(held(case.bundle))), 1, message, refusal.fix, *refusal.details)
        return
    for name in behind:
        yield case.finding("compiled_stale", name, 1, "it differs from a fresh compile", "add-git sync")
