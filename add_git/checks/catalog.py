"""Every finding: its code, severity, meaning and cure. `explain`, SARIF and docs/findings.md come from here."""

from typing import NamedTuple

ERROR, WARN, INFO, OFF = "error", "warn", "info", "off"
CONFORMANCE, STATE, CHANGE = "conformance", "state", "change"


class Kind(NamedTuple):
    code: str
    family: str
    severity: str
    when: str
    why: str
    cure: str


_TABLE = [
    Kind(
        "missing_frontmatter", CONFORMANCE, ERROR,
        "A node has no frontmatter, or frontmatter that cannot be read.",
        "No tool can tell what the file is, so its status, edges and stamps go unchecked.",
        "Mend the line that is named. List markdown that is no node under `ignore` in `.add-git.yaml`.",
    ),
    Kind(
        "type_empty", CONFORMANCE, ERROR,
        "A node has no `type`.",
        "The type decides which rules hold for a node.",
        "Add a line such as `type: Task`.",
    ),
    Kind(
        "edge_out_of_bundle", CONFORMANCE, ERROR,
        "A ref leads out of the bundle, through `..` or a symbolic link.",
        "A bundle must mean the same wherever it is checked out.",
        "Point the ref at a node of the bundle, or remove it.",
    ),
    Kind(
        "unknown_type", CONFORMANCE, INFO,
        "A node's `type` is not one that ABF-1 defines.",
        "It may be a typing slip. Such a node has no row in index.md.",
        "Use a known type, spelled exactly.",
    ),
    Kind(
        "unknown_key", CONFORMANCE, INFO,
        "A frontmatter key is not one that the node's type defines.",
        "The key is kept, but nothing acts on it.",
        "Correct its spelling, or leave it if it is your own.",
    ),
    Kind(
        "missing_key", CONFORMANCE, INFO,
        "A node lacks a key that its type should have.",
        "Readers of the bundle expect it.",
        "Add the key.",
    ),
    Kind(
        "edge_unresolved", CONFORMANCE, INFO,
        "A ref names a node or a fragment that is not there.",
        "The dependency that it states cannot be followed.",
        "Correct the ref, or create what it names.",
    ),
    Kind(
        "covers_referent", CONFORMANCE, INFO,
        "A check covers something that cannot be covered at the task's depth.",
        "The check proves no rule.",
        "Cover `goal` or `G<n>` at quick depth; otherwise `M<n>`, `R:<CODE>`, `E<n>` or a probed `A<n>`.",
    ),
    Kind(
        "broken_md_link", CONFORMANCE, INFO,
        "A markdown link in a node's body leads to no file.",
        "A reader cannot follow it.",
        "Correct or remove the link.",
    ),
    Kind(
        "compiled_undeclared", CONFORMANCE, INFO,
        "index.md or log.md has a body, but lacks the text `COMPILED BODY` or a line in `.gitattributes`.",
        "add-git does not recompile a file that lacks the marker, since a person may have written it.",
        "Put `<!-- COMPILED BODY -->` above the compiled part, and run `add-git install`.",
    ),
    Kind(
        "receipt_stale", STATE, INFO,
        "A task's latest receipt no longer matches its scope.",
        "For an open task, the next gate needs a new run. For a done task it is normal: later work moves on.",
        "Run the task's checks again.",
    ),
    Kind(
        "dependent_stale", STATE, WARN,
        "A fragment that a task `needs:` has changed, or its provider is dropped or gone, since the task's evidence.",
        "The task was built or tested against an interface that no longer stands.",
        "Read the new text, adapt the task, and run its checks again. If the provider is gone, change `needs:`.",
    ),
    Kind(
        "compiled_stale", STATE, WARN,
        "A tracked index.md, log.md or graph.json differs from a fresh compile.",
        "People and agents read these files instead of the nodes.",
        "Run `add-git sync` and commit the result.",
    ),
]  # fmt: skip

CATALOG = {kind.code: kind for kind in _TABLE}
