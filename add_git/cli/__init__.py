"""Parses the arguments, calls one verb, and prints."""
