"""The functions that PyTorch keeps in `torch.nn.functional`."""

from ctensor._ops.along_axis import log_softmax, softmax
from ctensor._ops.functional import relu
from ctensor._ops.gathering import one_hot
from ctensor._ops.norms import cosine_similarity, normalize
from ctensor._ops.rearranging import pad
from ctensor._ops.resizing import interpolate

__all__ = [
    "cosine_similarity",
    "interpolate",
    "log_softmax",
    "normalize",
    "one_hot",
    "pad",
    "relu",
    "softmax",
]
