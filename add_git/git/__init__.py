"""Snapshots, history and the hasher. No other package starts git."""
