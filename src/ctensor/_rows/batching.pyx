"""`ctensor.batch` and `ctensor.ragged`."""

from ctensor._pack.padding cimport Padding, code_of_batch
from ctensor._pack.sources cimport pad

import ctensor._rows.batch  # no-cython-lint: gives the results their classes
from ctensor._pack.sources import ragged_rows


def batch(
    rows, dtype=None, *, pad_value=0, length=None, max_length=None, multiple_of=1, side="right",
    truncate=None, dim=None, null_value=None, item_shape=None, out=None,
):
    """Pad every uneven axis of nested data, and return the Batch.

    `length`, `max_length`, `multiple_of`, `side` and `truncate` concern `dim`: an axis of the result, by
    default 1, or a tuple of axes. `item_shape` fixes the axes after 1, and `out` the shape and the dtype.

    >>> ct.batch([[1], [2, 3, 4]], pad_value=-1, max_length=2, truncate="right").values.tolist()
    [[1, -1], [2, 3]]
    """
    cdef Padding padding = Padding(
        pad_value, length, max_length, multiple_of, side, truncate, dim, out, None, item_shape
    )
    return pad(rows, code_of_batch(dtype, padding), padding, null_value)


def batch_by(rows, Padding padding not None, dtype=None, null_value=None):
    return pad(rows, code_of_batch(dtype, padding), padding, null_value)


def ragged(rows, dtype=None, *, null_value=None, item_shape=None):
    """Copy rows that differ in length, from any source, with no padding.

    Every axis up to the last uneven one stays uneven, unless `item_shape` fixes those after 1.

    >>> rows = ct.ragged([[1, 2, 3], [], [4]])
    >>> rows.values.tolist(), rows.offsets.tolist(), rows.sum().tolist()
    ([1, 2, 3, 4], [0, 3, 3, 4], [6, 0, 4])
    """
    return ragged_rows(rows, dtype, null_value, item_shape)
