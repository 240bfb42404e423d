"""Making the commits that a rebase has still to apply cite a receipt by its new number.

A later commit that gates on `runs/2.md` would apply cleanly, and point at the other side's run. No driver can
tell, so git is given twins of those commits to apply instead.
"""

from collections.abc import Mapping

from add_git.bundle import layout
from add_git.git import operation, rewrite
from add_git.git.snapshot import Committed, Tree
from add_git.load.bundle import Bundle
from add_git.resolve import stage_compiled
from add_git.resolve.renumbering import Join, Renumbering


def follow(bundle: Bundle, join: Join, records: Mapping[str, str]) -> None:
    repo, twins = bundle.repo, {}
    for name in operation.pending(repo) if records else ():
        commit, parent = repo.commit(name), repo.commit(f"{name}^")
        if not commit or not parent or commit == join.commits.theirs:
            continue
        if changed := bundle.own(Committed(repo, commit).changed_since(parent)):
            before, after = (_renumbered(bundle.at(each), join, records, changed) for each in (parent, commit))
            if after.tree != commit:
                twins[name] = rewrite.copy_commit(repo, commit, after, [rewrite.copy_commit(repo, parent, before, [])])
    operation.replace_pending(repo, twins)


def _renumbered(version: Bundle, join: Join, records: Mapping[str, str], changed: list[str]) -> Tree:
    assert isinstance(version.snapshot, Tree)
    held = {old: new for old, new in records.items() if version.text(old) == join.sides.theirs.text(old)}
    if not held:
        return version.snapshot
    texts: dict[str, str | None] = {**dict.fromkeys(held), **{new: version.text(old) for old, new in held.items()}}
    for path in {*changed, *filter(None, map(layout.record_owner, held))}:
        if (text := version.text(path)) and (new := Renumbering(held, {}).applied(path, text)) != text:
            texts[path] = new
    return stage_compiled.tree_with(version, texts, compiling=bool(set(changed) & set(layout.COMPILED)))
