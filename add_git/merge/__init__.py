"""Three-way merges of the files in a bundle or a store. Each takes base, ours and theirs, and gives text."""
