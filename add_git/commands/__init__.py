"""One file for each verb. A verb returns data, and prints nothing."""
