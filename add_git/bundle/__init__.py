"""ABF-1 as data, with its frontmatter."""
