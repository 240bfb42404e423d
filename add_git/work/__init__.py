"""A bundle in one snapshot, its tasks, and the rules that every verb shares."""
