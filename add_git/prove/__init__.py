"""`prove`: whether the tests pass, and can fail."""
