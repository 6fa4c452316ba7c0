"""The comparison behind the hosts' `assertClose`."""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

import ctensor as ct

# PyTorch's (rtol, atol), from the least precise dtype to the most.
_TOLERANCES = {
    ct.bfloat16: (1.6e-2, 1e-5),
    ct.float16: (1e-3, 1e-5),
    ct.float32: (1.3e-6, 1e-5),
    ct.float64: (1e-7, 1e-7),
}


def _unpadded(data: Any) -> Any:
    if isinstance(data, ct.Batch):
        return data.to_ragged()
    if isinstance(data, ct.Pack):
        return data.unpack()
    if isinstance(data, float):  # a host's number is a double
        return ct.tensor(data, ct.float64)
    return data if isinstance(data, ct.Ragged) else ct.as_tensor(data)


def _place(position: list[int], levels: list[ct.Tensor]) -> str:
    """`position` is one among the values, and `levels` has the offsets of each uneven axis above them."""
    for level in reversed(levels):
        offsets: Any = level.tolist()
        row = bisect_right(offsets, position[0]) - 1
        position = [row, position[0] - offsets[row], *position[1:]]
    return "".join(f"[{index}]" for index in position)


def _position(flat: int, shape: tuple[int, ...]) -> list[int]:
    position = []
    for size in reversed(shape):
        flat, index = divmod(flat, size)
        position.append(index)
    return position[::-1]


def assert_close(
    actual: Any,
    expected: Any,
    rtol: float | None,
    atol: float | None,
    equal_nan: bool,
    check_dtype: bool = True,
) -> str | None:
    """What differs, or None. The host throws the error that its test frameworks know."""
    actual, expected = _unpadded(actual), _unpadded(expected)
    levels: list[ct.Tensor] = []
    while isinstance(actual, ct.Ragged) or isinstance(expected, ct.Ragged):
        actual, expected = (
            each if isinstance(each, ct.Ragged) else ct.ragged(each) for each in (actual, expected)
        )
        if len(actual) != len(expected):
            return f"there are {len(actual)} rows, but {len(expected)} were expected"
        found, wanted = actual.lengths, expected.lengths
        if not found.equal(wanted):
            row = int((found != wanted).nonzero()[0])
            place = _place([row], levels)
            return f"row {place} has {int(found[row])} items, but {int(wanted[row])} were expected"
        levels.append(actual.offsets - actual.offsets[0])
        actual, expected = (
            each.values[int(each.offsets[0]) : int(each.offsets[-1])] for each in (actual, expected)
        )
    if actual.shape != expected.shape:
        whose = "an item's" if levels else "the"
        shapes = [tuple(each.shape)[bool(levels) :] for each in (actual, expected)]
        return f"{whose} shape is {shapes[0]}, but {shapes[1]} was expected"
    if check_dtype and actual.dtype != expected.dtype:
        return f"the dtype is {actual.dtype}, but {expected.dtype} was expected".replace("ctensor.", "")

    usual = next(
        (pair for dtype, pair in _TOLERANCES.items() if dtype in (actual.dtype, expected.dtype)), None
    )
    rtol = (usual[0] if usual else 0) if rtol is None else rtol
    atol = (usual[1] if usual else 0) if atol is None else atol
    wide, wanted = actual.to(ct.float64), expected.to(ct.float64)
    close = wide.isclose(wanted, rtol, atol, equal_nan)
    if not (usual or rtol or atol):  # float64 cannot tell the largest integers apart
        close &= actual.to(ct.int64) == expected.to(ct.int64)
    if close.all():
        return None
    gaps = (wide - wanted).abs().nan_to_num(float("inf")).masked_fill(close, -1)
    worst = _position(int(gaps.argmax()), tuple(actual.shape))
    return (
        f"{int((~close).sum())} of {close.numel()} elements differ (rtol {rtol:g}, atol {atol:g}); "
        f"the worst is actual{_place(worst, levels)} = {actual[tuple(worst)].item()}, "
        f"but {expected[tuple(worst)].item()} was expected"
    )
