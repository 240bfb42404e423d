"""Chooses the base, reads the configuration, runs the checks and weighs their findings."""
