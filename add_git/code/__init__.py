"""The user's source as data. It is parsed, never run."""
