"""`run --trace`: from the files of the trace layer to timelines and totals."""
