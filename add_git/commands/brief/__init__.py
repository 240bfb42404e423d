"""`brief`: what an agent or a person needs to know to take up a task, or to edit a file."""
