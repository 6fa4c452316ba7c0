"""Uneven rows: Ragged, Batch, Pack, windows, buckets and collate."""
