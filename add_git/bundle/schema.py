"""The node types: the keys that each should and may have, the words that some keys take, and where each lies."""

from add_git.bundle.lessons import LENSES

MAJOR_VERSION = "1"
MAX_CARD_LINES = 10

REQUIRED_KEYS = {
    "Project": ("title", "goal"),
    "Milestone": ("title", "goal", "status"),
    "Task": ("title", "goal", "status"),
    "Spec": ("title", "lens"),
    "Persona": ("name", "vibe"),
    "Prompt": ("title", "fills"),
    "Run": ("runtime", "receipt"),
    "Interview": ("task",),
}

EDGE_KEYS = ("depends_on", "needs", "tasks", "milestone", "relates_to", "task", "supersedes")

_COMMON_KEYS = ("type", "title", "description", "status", "generated", "verified", "tags", "sources", "relations")
_WORK_KEYS = ("depth", "kind", "sensitivity", "scope", "gives", "persona", "advised_by")
_OPTIONAL_KEYS = {
    "Project": ("invariants", "stage", "profile", "test_cmd"),
    "Milestone": (*_WORK_KEYS, "ratified", "amended", "stage"),
    "Task": (*_WORK_KEYS, "rails", "risks", "fixes"),
    "Spec": ("project", "open_deltas", "delta_seq"),
    "Persona": ("use-when", "not-when", "flow", "task-kinds", "source", "covers-risks", "evidence", "counter-lens"),
    "Prompt": ("persona",),
    "Run": ("computation",),
    "Interview": ("receipt",),
}

KNOWN_KEYS = {
    kind: frozenset([*required, *_COMMON_KEYS, *EDGE_KEYS, *_OPTIONAL_KEYS[kind]])
    for kind, required in REQUIRED_KEYS.items()
}

STATUSES = ("todo", "direction", "build", "verify", "done", "dropped", "archived")
DEPTHS = ("quick", "standard", "deep")
_KINDS = ("feature", "fix", "refactor", "test", "docs", "ui", "security", "data", "infra", "integration", "explore")
# `release` and `active` are words of ADD 4.x.
KNOWN_VALUES: dict[str, dict[str, tuple[str, ...]]] = {
    "Task": {"status": STATUSES, "depth": DEPTHS, "kind": (*_KINDS, "release")},
    "Milestone": {"status": (*STATUSES, "active"), "depth": DEPTHS},
    "Spec": {"lens": tuple(word for lens in LENSES for word in (lens.short, lens.name))},
}

FOLDERS = {"Task": "tasks/", "Milestone": "milestones/", "Spec": "specs/", "Persona": "personas/", "Prompt": "prompts/"}
RECORD_FOLDERS = {"Run": ".d/runs/", "Interview": ".d/interviews/"}
