"""The part of `torch.nn` that prepares a batch."""

from ctensor.nn import functional, utils

__all__ = ["functional", "utils"]
