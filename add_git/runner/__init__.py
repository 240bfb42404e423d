"""Running the command that follows `--`, and reading its JUnit reports."""
