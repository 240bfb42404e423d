"""Markdown links in a node's body that lead to no file."""

import posixpath
import re
from collections.abc import Iterator

from add_git.bundle.node import Node
from add_git.findings.finding import Finding
from add_git.frontmatter.markers import outside_fences
from add_git.work.view import BundleView

_LINK = r"""(?x)
    \]\( <?
    ([^()\s<>\#:]+\.md)    # The file. With no colon, it is no URL.
    (?:\#[^()\s]*)?        # A fragment.
    >? (?:[ ]+"[^"]*")?    # A title.
    \)
"""
_CODE_SPAN = r"`[^`]*`"


def broken(view: BundleView, node: Node) -> Iterator[Finding]:
    if "](" not in node.body:
        return
    for index, line in outside_fences(node.lines, node.body_start):
        for link in re.findall(_LINK, re.sub(_CODE_SPAN, "", line)):
            if not _leads_to_a_file(view, node, link):
                message = f"the link to `{link}` leads to no file"
                fix = "correct or remove it"
                yield view.finding("broken_md_link", node.path, index + 1, message, fix, subject=link)


def _leads_to_a_file(view: BundleView, node: Node, link: str) -> bool:
    # A commit hook loads this module but never gets here, and urllib is slow to import.
    from urllib.parse import unquote

    bundle = view.bundle
    folders = [posixpath.dirname(bundle.full(node.path))]
    if link.startswith("/"):
        folders = [bundle.root, ""]
    relative = unquote(link).lstrip("/")
    return any(bundle.snapshot.exists(posixpath.normpath(posixpath.join(folder, relative))) for folder in folders)
