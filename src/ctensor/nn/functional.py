"""The functions that PyTorch keeps in `torch.nn.functional`."""

from ctensor._ops.elementwise.functional import relu
from ctensor._ops.images.resizing import interpolate
from ctensor._ops.indexing.gathering import one_hot
from ctensor._ops.reductions.along_axis import log_softmax, softmax
from ctensor._ops.reductions.norms import cosine_similarity, normalize
from ctensor._ops.shapes.rearranging import pad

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
