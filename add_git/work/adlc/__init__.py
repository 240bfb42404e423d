"""ADLC: tickets, the active pointer and the ledger, under `.adlc/`."""
