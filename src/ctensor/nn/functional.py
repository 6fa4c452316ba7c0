"""The functions that PyTorch keeps in `torch.nn.functional`. Most take ragged rows too."""

from ctensor._api.absent import lacking
from ctensor._ops.elementwise.functional import relu
from ctensor._ops.images.resizing import interpolate
from ctensor._ops.indexing.gathering import one_hot
from ctensor._ops.reductions.losses import cross_entropy
from ctensor._ops.reductions.norms import cosine_similarity, normalize
from ctensor._ops.shapes.rearranging import pad
from ctensor._rows.dispatch import Dispatcher, log_softmax, softmax
from ctensor._rows.ops.embedding import embedding, embedding_bag

__all__ = [
    "cosine_similarity",
    "cross_entropy",
    "embedding",
    "embedding_bag",
    "interpolate",
    "log_softmax",
    "normalize",
    "one_hot",
    "pad",
    "relu",
    "softmax",
]

for _name in ("cosine_similarity", "cross_entropy", "normalize", "one_hot", "pad", "relu"):
    globals()[_name] = Dispatcher(globals()[_name], ("ctensor._rows.ops.functional", _name))

globals()["__getattr__"] = lacking(__name__)
