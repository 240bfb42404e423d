"""Where the project is."""

from pathlib import Path

TESTS = Path(__file__).parent.parent
PROJECT = TESTS.parent
MERGE_CASES = TESTS / "merge" / "cases"
