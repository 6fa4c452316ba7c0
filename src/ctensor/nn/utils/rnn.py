"""Where PyTorch keeps `pad_sequence`."""

from ctensor._rows.sequences import pad_sequence

__all__ = ["pad_sequence"]
