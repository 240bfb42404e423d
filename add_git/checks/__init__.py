"""One module for each family of findings. Checks neither print nor write."""
