"""Nested data into dense, padded or ragged tensors, and back."""
