"""The checks. Each yields findings, and none prints, writes or decides a severity."""
