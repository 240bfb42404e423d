"""What a reviewer must know of a change. `report/markdown.py` shows it."""
