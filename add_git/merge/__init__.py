"""Merging a bundle's files, compiling its three files, and `resolve`."""
