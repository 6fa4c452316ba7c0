"""New tensors: fills, ranges and random numbers."""
