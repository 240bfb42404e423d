"""(base, ours, theirs) to merged text, for each kind of file."""
