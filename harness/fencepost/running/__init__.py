"""`fencepost run`: from a request, through batches of launches, to a folder of results."""
