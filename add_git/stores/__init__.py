"""ADLC, agb and ADE behind one registry, and the `Project` that opens them."""
