"""The command line. Each command parses its arguments, calls one verb and prints the result."""
