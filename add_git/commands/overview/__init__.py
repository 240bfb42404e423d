"""What `status MILESTONE` and the status page show."""
