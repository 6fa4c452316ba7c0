"""`ctensor.windows`: cuts rows to a model's length, and drops nothing."""

from libc.stdint cimport INT64_MAX, int64_t

from ctensor._engine.vectors cimport new_vector
from ctensor._pack.batch cimport BatchBase
from ctensor._pack.ragged cimport RaggedBase
from ctensor._rows.segments cimport as_count, new_segments, segments_of
from ctensor._runtime.elements cimport INT64, add_overflows, itemsize
from ctensor._runtime.slices cimport span
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase

import ctensor._rows.ragged  # no-cython-lint: gives the results their class
from ctensor._pack.sources import ragged_rows

cdef enum:
    BYTES_PER_WINDOW = 32  # its bounds, its offset and its source


cdef Segments segments_in(object rows, object dtype):
    """Of rows from any source."""
    if isinstance(rows, BatchBase):
        rows = rows.to_ragged()
    if not isinstance(rows, RaggedBase) or dtype is not None and dtype is not rows.dtype:
        rows = ragged_rows(rows, dtype)
    return segments_of(rows)


cdef int64_t _count_windows(Segments rows, int64_t length, int64_t overlap) except -1:
    cdef const int64_t[::1] begins = span(rows.begins, rows.count), ends = span(rows.ends, rows.count)
    cdef int64_t count = 0, row, beyond_first
    for row in range(rows.count):
        beyond_first = max(ends[row] - begins[row] - overlap - 1, 0) // (length - overlap)
        if add_overflows(count, beyond_first + 1, &count):
            raise MemoryError(f"the windows of length {length} do not fit in memory")
    cdef double items = rows.total + <double>overlap * (count - rows.count)
    cdef double nbytes = items * rows.width * itemsize(rows.view.code) + <double>BYTES_PER_WINDOW * count
    if nbytes >= <double>INT64_MAX or not has_room(<int64_t>nbytes):
        raise MemoryError(f"{count} windows of length {length} do not fit in memory")
    return count


cdef int _cut(Segments rows, int64_t length, int64_t step, Segments cut, TensorBase source_rows) except -1:
    cdef int64_t[::1] begins = span(cut.begins, cut.count), ends = span(cut.ends, cut.count)
    cdef int64_t[::1] sources = span(<int64_t*>source_rows.data, cut.count)
    cdef int64_t window = 0, row, start, end
    for row in range(rows.count):
        start, end = rows.begins[row], rows.ends[row]
        while True:
            begins[window], ends[window], sources[window] = start, start + min(length, end - start), row
            window += 1
            if end - start <= length:
                break
            start += step
    return cut.measure()


def windows(rows, length, overlap=0):
    """Cut each row into windows of at most `length`, and give them with the row that each came from.

    Neighbours share `overlap` items. The tail is kept, and an empty row gives one empty window.

    >>> cut, source = ct.windows([[1, 2, 3, 4], [5]], 3, overlap=1)
    >>> cut.tolist(), source.tolist()
    ([[1, 2, 3], [3, 4], [5]], [0, 0, 1])
    """
    cdef int64_t size = as_count(length, "length"), shared = as_count(overlap, "overlap")
    if shared >= size:
        raise ValueError(f"overlap must be from 0 to less than the length, {size}, but it is {shared}")
    cdef Segments whole = segments_in(rows, None)
    cdef Segments cut = new_segments(whole.values, &whole.view, _count_windows(whole, size, shared))
    cdef TensorBase sources = new_vector(cut.count, INT64)
    _cut(whole, size, size - shared, cut, sources)
    return cut.gather(), sources
