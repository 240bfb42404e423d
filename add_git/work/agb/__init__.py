"""agb: the tickets of a `plan.json`."""
