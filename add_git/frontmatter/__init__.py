"""The reader of a node's frontmatter, and the writer that changes only the lines that it must."""
