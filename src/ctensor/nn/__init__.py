"""The part of `torch.nn` that prepares a batch."""

from ctensor._api.absent import lacking
from ctensor.nn import functional, utils

__all__ = ["functional", "utils"]
globals()["__getattr__"] = lacking(__name__)
