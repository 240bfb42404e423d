"""Wiring a clone: hook scripts, attributes and the merge driver."""
