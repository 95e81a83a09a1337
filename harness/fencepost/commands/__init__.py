"""The subcommands: each module here has a function `command`, which Typer reads.

All are imported at every start, so each imports what is slow to load inside its function.
"""
