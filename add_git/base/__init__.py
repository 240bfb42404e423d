"""Findings, failures, the catalog, and small tools for text and files."""
