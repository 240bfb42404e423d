"""The output of `graph --code`: JSON by file, and Mermaid or DOT by folder."""

from add_git.commands.code_graph import CodeGraph
from add_git.report.diagrams import dot_string, mermaid_string
from add_git.report.json_output import document


def as_json(graph: CodeGraph) -> str:
    files = {path: {"imports": imported} for path, imported in graph.imports.items()}
    return document(files=files, unreadable=graph.unreadable)


def as_mermaid(graph: CodeGraph) -> str:
    folders = graph.by_folder()
    lines = ["flowchart LR"]
    lines += [f"  n{number}[{mermaid_string(folder)}]" for number, folder in enumerate(folders)]
    lines += [f"  n{importer} --> n{imported}" for importer, imported in _arrows(folders)]
    return "\n".join(lines)


def as_dot(graph: CodeGraph) -> str:
    folders = graph.by_folder()
    lines = ["digraph code {", "  rankdir=LR;", "  node [shape=box];"]
    lines += [f"  n{number} [label={dot_string(folder)}];" for number, folder in enumerate(folders)]
    lines += [f"  n{importer} -> n{imported};" for importer, imported in _arrows(folders)]
    lines.append("}")
    return "\n".join(lines)


def warnings(graph: CodeGraph) -> list[str]:
    return [f"add-git: {path} {why}, so it may import more" for path, why in graph.unreadable.items()]


def _arrows(folders: dict[str, list[str]]) -> list[tuple[int, int]]:
    numbers = {folder: number for number, folder in enumerate(folders)}
    return [(numbers[folder], numbers[other]) for folder, imported in folders.items() for other in imported]
