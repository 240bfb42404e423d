"""The node types, and the keys that each should and may have."""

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
