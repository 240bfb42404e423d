"""The user's source as data: languages, imports, and what a test reaches."""
