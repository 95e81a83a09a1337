"""`fencepost fuzz`: random programs, a few thousand to a launch."""
