"""Git hooks, merge drivers and a CI judge for `.add/` bundles. Only `__version__` is public."""

__version__ = "0.3.0"
