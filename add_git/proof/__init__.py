"""`prove`: running the tests itself, and breaking the code to see that they can fail."""
