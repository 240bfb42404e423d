"""Finishing a merge that has stopped. This is the only code that edits git's own state."""
