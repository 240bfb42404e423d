"""`verify`: the range, the checks, their severities and the reports."""
