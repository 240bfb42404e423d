"""ABF-1 as data. No git and no I/O."""
