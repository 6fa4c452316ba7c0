"""Where PyTorch keeps `pad_sequence`."""

from ctensor._rows.pad_sequence import pad_sequence

__all__ = ["pad_sequence"]
