"""What each git hook does, and how a clone is wired up."""
