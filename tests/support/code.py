"""Small projects, and their import graphs."""

from add_git.git.repository import Repository
from add_git.git.uncommitted import WorkingTree
from add_git.source import import_graph


def write_all(repo, files):
    for path, text in files.items():
        repo.write(path, text)


def working_tree(repo):
    return WorkingTree(Repository(str(repo.path)))


def graph_of(repo, files=None):
    write_all(repo, files or {})
    return import_graph.build(working_tree(repo))
