"""`fencepost links`: RMA between each pair of nodes."""
