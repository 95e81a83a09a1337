"""Reduces a failing case to the smallest that fails the same way."""
