"""The verbs that write into a bundle."""
