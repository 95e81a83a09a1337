"""`fencepost mutate`: measures the suites by the faults that they catch."""
