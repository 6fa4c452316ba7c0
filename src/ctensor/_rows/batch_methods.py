"""The methods of Batch that build on other operations."""

from __future__ import annotations

from math import prod

from ctensor._ops.creation.create import full
from ctensor._pack.batch import Batch
from ctensor._pack.ragged import Ragged
from ctensor._pack.segments import Segments, choose_rows, empty_row, padded_segments
from ctensor._pack.sources import as_tensor
from ctensor._runtime.errors import RaggedError, ShapeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctensor._rows.torch_batch import TorchBatch
    from ctensor._typing import Data, DeviceLike, Index, Tensor


def _axes(dim: int | tuple[int, ...]) -> tuple[int, ...]:
    return dim if isinstance(dim, tuple) else (dim,)


def padded_axes(batch: Batch) -> set[int]:
    """The axes on which some real node is shorter than the axis."""
    counts, shape = batch._real_counts(), tuple(batch.values.shape)
    return {axis for axis in range(1, len(counts)) if counts[axis] != counts[axis - 1] * shape[axis]}


def _segments(batch: Batch, axis: int) -> Segments:
    """A segment for each node of the axis."""
    values, by_axis, side, dim = batch._parts()
    shape, lengths = tuple(values.shape), by_axis[axis - 1]
    lengths = full(shape[:axis], lengths) if isinstance(lengths, int) else lengths
    pads_left = side == "left" and axis in _axes(dim)
    return padded_segments(values.flatten(0, axis), lengths.flatten(), shape[axis], pads_left)


def choose(batch: Batch, rows: Index) -> Batch | Tensor:
    values, lengths, side, dim = batch._parts()
    if choose_rows(lengths[0], rows).ndim == 0:
        return batch[int(rows)]
    chosen = tuple(of_axis if isinstance(of_axis, int) else of_axis[rows] for of_axis in lengths)
    return Batch._of(values[rows], chosen, side, dim)


def with_values(batch: Batch, data: Data) -> Batch:
    old, lengths, side, dim = batch._parts()
    values, axes = as_tensor(data), _axes(dim)
    shape, old_shape, rows = tuple(values.shape), tuple(old.shape), len(batch)
    for kept in (old.ndim, max(axes) + 1):
        if shape[:kept] == old_shape[:kept]:
            return Batch._of(values, (*lengths[: kept - 1], *shape[kept:]), side, dim)
    if len(shape) <= max(axes) or any(shape[axis] != old_shape[axis] for axis in (0, *axes)):
        raise ShapeError(
            f"values of shape {shape} do not fit a batch of shape {old_shape}: they must agree on "
            f"the axes {(0, *axes)}"
        )
    # The axes between have other sizes now, so every node takes the length of its row.
    by_axis: list[Tensor | int] = [full((rows,), shape[1]), *shape[2:]]
    for axis, of_rows in zip(axes, batch.lengths.view(rows, len(axes)).unbind(1), strict=True):
        by_axis[axis - 1] = of_rows.reshape(rows, *[1] * (axis - 1)).expand(shape[:axis])
    return Batch._of(values, tuple(by_axis), side, dim)


def to_ragged(batch: Batch) -> Ragged:
    if later := padded_axes(batch) - {1}:
        raise RaggedError(f"only axis 1 of a Ragged may be uneven, but this batch pads axis {min(later)}")
    return Ragged(*_segments(batch, 1).gather())


def reduce(batch: Batch, name: str) -> Tensor:
    values, _, _, dim = batch._parts()
    axes = _axes(dim)
    if len(axes) > 1 or padded_axes(batch) - set(axes):
        return _reduce_by_mask(batch, sorted(axes), name)
    shape = tuple(values.shape)
    before, after = shape[: axes[0]], shape[axes[0] + 1 :]
    return _segments(batch, axes[0]).reduce(name, prod(before[1:])).view(*before, *after)


def _reduce_by_mask(batch: Batch, axes: list[int], name: str) -> Tensor:
    """For padding on several axes: each result gets the real elements that lead to it, as a ragged row."""
    values, rank = batch.values, batch.values.ndim
    kept = [axis for axis in range(rank) if axis not in axes]
    shape = [values.shape[axis] for axis in kept]
    lanes = (prod(shape), prod(values.shape[axis] for axis in axes))
    values, real = (part.permute(*kept, *axes).reshape(lanes) for part in (values, batch.mask(rank)))
    if name not in ("sum", "mean") and lanes[0]:
        has_data = real.view(len(batch), real.numel() // len(batch)).any(1)
        if not has_data.all():
            raise empty_row(has_data.tolist().index(False), name)
        real[:, 0] |= ~real.any(1)  # a result that lies in the padding of a kept axis is padding too
    lengths = real.sum(1)
    ends = lengths.cumsum(0)
    return Segments(values[real], ends - lengths, ends).reduce(name).view(shape)


def to_torch(batch: Batch, device: DeviceLike | None) -> TorchBatch:
    from ctensor._rows.torch_batch import TorchBatch

    return TorchBatch(*(part.to_torch(device) for part in (batch.values, batch.lengths, batch.mask())))


def describe(batch: Batch) -> str:
    from ctensor._pack.pictures import share_of_padding

    values, _, _, dim = batch._parts()
    share = share_of_padding(batch._real_counts()[-1], values.numel())
    lengths = f"lengths={batch.lengths}" if dim == 1 else f"dim={dim}, lengths={batch.lengths}"
    return f"Batch(shape={tuple(values.shape)}, dtype={values.dtype}, {lengths}, padding={share})"


def picture(batch: Batch) -> str:
    """Along the first axis that `dim` names."""
    from ctensor._pack import pictures

    values, _, side, dim = batch._parts()
    size, lengths = values.shape[_axes(dim)[0]], batch.lengths[: pictures.MOST_ROWS]
    shown = (lengths if isinstance(dim, int) else lengths[:, 0]).tolist()
    lines = [[(size - length if side == "left" else 0, length)] for length in shown]
    return pictures.picture(repr(batch), lines, len(batch), size)


def as_nested(batch: Batch) -> Data:
    values, by_axis, _, _ = batch._parts()
    uneven = [axis for axis, lengths in enumerate(by_axis, 1) if not isinstance(lengths, int)]

    def node(place: tuple[int, ...]) -> Data:
        lengths = by_axis[len(place) - 1]
        length = lengths if isinstance(lengths, int) else int(lengths[place])
        if len(place) == uneven[-1]:
            return values[place][:length]
        return [node((*place, child)) for child in range(length)]

    return [node((row,)) for row in range(len(batch))] or values
