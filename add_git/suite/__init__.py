"""Running the command that follows `--`, and reading its report."""
