"""The one type for something that is wrong, and the catalog of its codes."""
