"""Wiring a clone: `install`, `doctor`, git's hooks, the merge driver and the agent's hook."""
