"""The verbs of a task's life: `new`, `freeze`, `run`, `gate`, `renew`, and lessons."""
