"""Work in parallel: `lane`, `preflight` and `land`."""
