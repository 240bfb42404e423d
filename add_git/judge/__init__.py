"""One pipeline for bundles and stores: choose the range, run the checks, keep what is new, apply severities."""
