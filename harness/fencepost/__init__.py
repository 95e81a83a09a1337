"""Correctness and performance tests for MPI RMA, collectives and topologies."""
