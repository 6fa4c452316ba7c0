"""The functions that PyTorch keeps in `torch.nn.functional`."""

from ctensor._ops.functional import normalize, relu
from ctensor._ops.gathering import one_hot
from ctensor._ops.rearranging import pad
from ctensor._ops.resizing import interpolate
from ctensor._ops.along_axis import log_softmax, softmax

__all__ = ["interpolate", "log_softmax", "normalize", "one_hot", "pad", "relu", "softmax"]
