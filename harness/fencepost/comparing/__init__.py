"""What differs between runs, between stacks, and between a call and its emulation."""
