"""Where a task or a ticket stands, in a bundle or in another store."""
