"""A snapshot to a bundle, reading only what is asked for."""
