"""Trends over a folder of nightly runs."""
