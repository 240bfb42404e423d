"""Parallel work: worktrees, preflight and landing."""
