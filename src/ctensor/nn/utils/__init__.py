"""The part of `torch.nn.utils` that prepares a batch."""

from ctensor.nn.utils import rnn

__all__ = ["rnn"]
