"""`fencepost check`: a user's program on the reference, under several schedules."""
