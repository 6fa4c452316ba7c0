"""Tensors and rows in files."""
