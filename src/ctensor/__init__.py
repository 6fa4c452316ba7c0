"""Nested Python, Java or C# data into dense or padded tensors, with PyTorch's names and semantics."""

# ruff: noqa: F403, F405
from ctensor._pack.batch import Batch
from ctensor._runtime import dtypes as _dtypes
from ctensor._exchange.buffers import from_numpy
from ctensor._exchange.dlpack import from_dlpack
from ctensor._runtime.dtypes import can_cast, dtype, promote_types
from ctensor._pack.sources import as_tensor, batch, from_blob, frombuffer, tensor
from ctensor._runtime.threads import get_num_threads, set_num_threads
from ctensor._runtime.device import device
from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._ops.create import (
    arange,
    empty,
    empty_like,
    eye,
    full,
    full_like,
    linspace,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from ctensor._runtime.size import Size
from ctensor._api.tensor import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor import interop as interop
    from ctensor import nn
    from ctensor._api.functions import *

__version__ = "0.1.0"

bool, uint8, int8, int16, int32, int64, float16, bfloat16, float32, float64 = _dtypes.ALL[:10]
uint16, uint32, uint64 = _dtypes.ALL[10:]
short, int, long, half, float, double = int16, int32, int64, float16, float32, float64

# fmt: off
__all__ = [
    "Batch", "RaggedError", "ShapeError", "Size", "Tensor", "device", "dtype", "nn",
    "get_num_threads", "set_num_threads",
    # dtypes
    "bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64",
    "uint16", "uint32", "uint64", "short", "int", "long", "half", "float", "double",
    "can_cast", "promote_types",
    # from data
    "as_tensor", "batch", "from_blob", "from_dlpack", "from_numpy", "frombuffer", "tensor",
    # create
    "arange", "clone", "detach", "empty", "empty_like", "eye", "full", "full_like", "linspace", "ones",
    "ones_like", "zeros", "zeros_like",
    # shape
    "as_strided", "broadcast_tensors", "broadcast_to", "cat", "chunk", "diagonal", "flatten", "flip",
    "hstack", "meshgrid", "movedim", "narrow", "permute", "ravel", "repeat_interleave", "reshape", "roll",
    "select", "split", "split_with_sizes", "squeeze", "stack", "t", "tensor_split", "tile", "transpose",
    "tril", "triu", "unbind", "unflatten", "unsqueeze", "vstack",

    # index
    "argwhere", "gather", "index", "index_add", "index_copy", "index_fill", "index_put", "index_put_",
    "index_select", "masked_fill", "masked_scatter", "masked_select", "nonzero", "parse_index", "pick",
    "put", "scatter", "scatter_add", "take", "take_along_dim", "where",

    # compare, pointwise, matmul
    "abs", "add", "addmm", "allclose", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "bmm",
    "ceil", "clamp", "cos", "div", "dot", "eq", "equal", "exp", "floor", "floor_divide", "fmod", "ge", "gt",
    "isclose", "isfinite", "isinf", "isnan", "le", "lerp", "log", "log1p", "logical_and", "logical_not",
    "logical_or", "logical_xor", "lt", "matmul", "maximum", "minimum", "mm", "mul", "mv", "nan_to_num", "ne",
    "neg", "outer", "pow", "reciprocal", "relu", "remainder", "result_type", "round", "rsqrt", "sigmoid",
    "sign", "sin", "sqrt", "square", "sub", "tanh", "true_divide", "trunc",

    # reduce
    "ValuesIndices", "all", "amax", "amin", "any", "argmax", "argmin", "argsort", "count_nonzero", "cumsum",
    "log_softmax", "logsumexp", "max", "mean", "min", "prod", "softmax", "sort", "std", "sum", "topk",
    "var",

    # random numbers and images
    "Generator", "batch_images", "manual_seed", "multinomial", "rand", "rand_like", "randint", "randn",
    "randn_like", "randperm",

    # pipelines
    "Ragged", "collate", "load", "ragged", "save",
]
# fmt: on


def _load(name: str) -> object:
    """All but making tensors loads on first use, which keeps `import ctensor` quick."""
    from importlib import import_module

    if name in ("interop", "nn"):
        return import_module(f"ctensor.{name}")
    if name == "_C_API":
        return import_module("ctensor._capi.table").capsule
    if name not in __all__:
        raise AttributeError(f"module 'ctensor' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module("ctensor._api.functions"), name)
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__", "interop"]


if not TYPE_CHECKING:  # or any misspelt name would pass the type checker
    __getattr__ = _load
