"""Resizing and batching of pictures."""
