"""Writes a case as a standalone C program, from the transcripts of its ranks."""
