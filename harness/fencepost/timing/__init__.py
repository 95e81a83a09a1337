"""Timing the benchmarks: points, launches in rounds, and their summaries."""
