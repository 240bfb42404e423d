"""Nodes to rows to the three compiled files, and their text back to rows. Pure."""
