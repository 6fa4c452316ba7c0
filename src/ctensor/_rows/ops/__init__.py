"""The operations on ragged rows, by family."""
