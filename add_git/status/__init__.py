"""Where the work stands: `status`, `brief`, `graph` and the page."""
