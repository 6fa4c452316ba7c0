"""The result of `ctensor.batch`."""

from __future__ import annotations

from ctensor._pack.fill import real_positions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ctensor._pack.torch_batch import TorchBatch
    from ctensor._typing import Data, DeviceLike, Tensor


class Batch:
    """Uneven rows in one dense tensor, with what is needed to tell data from padding."""

    __module__ = "ctensor"
    __slots__ = ("_inner_lengths", "_lengths", "_pads_left", "_values")

    _values: Tensor
    _lengths: Tensor
    _inner_lengths: tuple[Tensor | int, ...]  # of the axes from 2 on, as `fill` describes
    _pads_left: bool

    def __init__(self) -> None:
        raise TypeError("a Batch is made by ctensor.batch(rows)")

    @classmethod
    def _of(
        cls, values: Tensor, lengths: Tensor, inner_lengths: tuple[Tensor | int, ...], pads_left: bool
    ) -> Batch:
        batch = object.__new__(cls)
        batch._values, batch._lengths = values, lengths
        batch._inner_lengths, batch._pads_left = inner_lengths, pads_left
        return batch

    @property
    def values(self) -> Tensor:
        """The dense tensor."""
        return self._values

    @property
    def lengths(self) -> Tensor:
        """The length of each row on axis 1, after truncation, as int64."""
        return self._lengths

    def mask(self, ndim: int = 2) -> Tensor:
        """A bool tensor over the first `ndim` axes, true where they hold data."""
        if not 1 <= ndim <= self._values.ndim:
            raise IndexError(f"ndim is {ndim}, but it must be from 1 to {self._values.ndim}")
        lengths = (self._lengths, *self._inner_lengths)
        return real_positions(self._values.shape[:ndim], lengths, self._pads_left)

    def unpad(self) -> list[Tensor]:
        """A view of each row, without its padding on axis 1."""
        values, width = self._values, self._values.size(1)
        lengths = enumerate(self._lengths.tolist())
        if self._pads_left:
            return [values[row, width - length :] for row, length in lengths]
        return [values[row, :length] for row, length in lengths]

    def to_torch(self, device: DeviceLike | None = None) -> TorchBatch:
        """The values, the lengths and `mask()` as a named tuple of PyTorch tensors, shared on the CPU."""
        from ctensor._pack.torch_batch import TorchBatch

        return TorchBatch(*(part.to_torch(device) for part in (self._values, self._lengths, self.mask())))

    def __reduce__(self) -> tuple[Any, ...]:
        from ctensor.pickling import batch_v1

        side = "left" if self._pads_left else "right"
        return batch_v1, (self._values, (self._lengths, *self._inner_lengths), side)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return (
            f"Batch(shape={tuple(self._values.shape)}, dtype={self._values.dtype}, lengths={self._lengths})"
        )

    def _as_nested(self) -> Data:
        """The data again, as lists of views, for a batch that is padded on the right and not cut."""
        by_axis = (self._lengths, *self._inner_lengths)
        uneven = [axis for axis, lengths in enumerate(by_axis, 1) if not isinstance(lengths, int)]

        def node(place: tuple[int, ...]) -> Data:
            lengths = by_axis[len(place) - 1]
            length = lengths if isinstance(lengths, int) else int(lengths[place])
            if len(place) == uneven[-1]:
                return self._values[place][:length]
            return [node((*place, child)) for child in range(length)]

        return [node((row,)) for row in range(len(self))] or self._values
