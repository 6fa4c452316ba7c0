"""The norms that PyTorch keeps in `torch.linalg`."""

from __future__ import annotations

import math

from ctensor._api.absent import lacking
from ctensor._args.choices import check_choice
from ctensor._ops._composing import array_of, deliver, read_axis, widened
from ctensor._ops.reductions import norms
from ctensor._ops.reductions._blas import call_lapack
from ctensor._ops.reductions.reduce import reduce_magnitudes
from ctensor._ops.reductions.vector_norm import floats_as, vector_norm
from ctensor._pack.sources import as_tensor
from ctensor._runtime.errors import ShapeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from ctensor._typing import Dims, DTypeLike, Tensor

__all__ = ["norm", "vector_norm"]


def _matrix_norm(values: Tensor, ord: float, rows: int, columns: int) -> Tensor:
    """It keeps both axes."""
    if abs(ord) not in (1, 2, math.inf):
        raise ValueError(f"ord for a matrix is 'fro', 'nuc', 1, 2, inf or their negatives, not {ord}")
    if abs(ord) == 2:
        import numpy as np

        if not values.isfinite().all():
            raise ValueError(f"ord={ord} needs finite numbers")
        matrices = array_of(values.movedim((rows, columns), (-2, -1)))
        candidates = as_tensor(call_lapack(np.linalg.svd, matrices, False, False))[..., None]
        candidates, across = candidates.movedim((-2, -1), (rows, columns)), rows
    else:
        along, across = (rows, columns) if abs(ord) == 1 else (columns, rows)
        candidates = reduce_magnitudes(values, 1, along)
    if ord > 0 and candidates.size(across) == 0:
        return candidates.sum(across, keepdim=True)
    return (candidates.amax if ord > 0 else candidates.amin)(across, keepdim=True)


def norm(
    input: Tensor,
    ord: float | Literal["fro", "nuc"] | None = None,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """The norm of vectors over one axis, or of matrices over two. By default, that of all elements."""
    input = floats_as(input, dtype, "norm")
    dims: Any = range(input.ndim) if dim is None else dim if isinstance(dim, tuple | list) else [dim]
    axes = [read_axis(each, input.ndim) for each in dims]
    if len(axes) not in (1, 2) and (ord is not None or dim is not None):
        raise ShapeError(f"a norm is over one axis or two, not {len(axes)}; vector_norm() takes any")
    if ord is None or (len(axes) == 1 and not isinstance(ord, str)):
        return vector_norm(input, 2 if ord is None else ord, dim, keepdim, out=out)
    if len(set(axes)) != 2:
        raise ShapeError(f"ord={ord!r} needs two different axes, not {axes}")
    if isinstance(ord, str):
        check_choice(ord, "ord", ("fro", "nuc"))
        return norms.norm(input, ord, axes, keepdim, out)
    result = _matrix_norm(widened(input), ord, *axes)
    return deliver((result if keepdim else result.squeeze(axes)).to(input.dtype), out)


globals()["__getattr__"] = lacking(__name__)
