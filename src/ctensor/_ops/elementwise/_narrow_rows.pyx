"""Copies whose rows are too narrow for the strided iterator, which pays for each row or each element."""

from libc.stdint cimport int64_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy

from ctensor._engine.copying cimport copy_elements, move_to_copy
from ctensor._engine.iterator cimport walk
from ctensor._kernels.copying.shuffle cimport MOST_COLUMNS, has_shuffle, shuffle_rows
from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.layout cimport byte_span, copy_layout, numel, remove_axis, swap_axes

cdef enum:
    WIDEST_BYTES = 128
    FEWEST_ROWS = 32  # in one run, to pay for those at its ends
    SPARE_BYTES = 16  # that a shuffle may read beyond an element


cdef inline bint _is_narrow(int64_t columns, int code) noexcept:
    return columns <= MOST_COLUMNS and columns * itemsize(code) <= WIDEST_BYTES


cdef bint _comes_in_runs(const View* target, const View* source, int rank, int64_t width) noexcept:
    """Whether enough rows adjoin in the target, evenly spaced in the source. `rank` axes count the rows."""
    cdef int64_t rows = 1, source_stride = 0
    cdef int axis
    for axis in range(rank - 1, -1, -1):
        if target.sizes[axis] == 1:
            continue
        if rows == 1:
            source_stride = source.strides[axis]
        if target.strides[axis] != rows * width or source.strides[axis] != rows * source_stride:
            break
        rows *= target.sizes[axis]
    return rows >= FEWEST_ROWS


cdef bint _fills_narrow_rows(const View* target, const View* source) noexcept:
    cdef int last = target.rank - 1
    return (
        last > 0 and _is_narrow(target.sizes[last], target.code) and has_shuffle()
        and numel(target) > 0 and numel(source) > 0
        and _comes_in_runs(target, source, last, target.sizes[last])
    )


cdef bint has_scattered_rows(const View* view) noexcept:
    """Whether a register holds little of a row, as after a transpose."""
    return view.rank > 0 and view.sizes[view.rank - 1] > 1 and llabs(view.strides[view.rank - 1]) > 2


cdef bint has_narrow_rows(const View* target, const View* source) noexcept:
    """Whether `copy_columns` suits the last axis of the target, which has stride 1."""
    return _fills_narrow_rows(target, source) and not has_scattered_rows(source)


cdef int gather_rows(View* source, const View* target, Temporaries held) except -1:
    """Move a source to a copy, if its scattered rows are to fill narrow ones with small elements."""
    if itemsize(source.code) > 2 or not has_scattered_rows(source) or numel(source) > numel(target):
        return 0
    return move_to_copy(source, source.code, held) if _fills_narrow_rows(target, source) else 0


cdef void _walk_rows(const View* target, const View* source, int rank, Columns* columns) noexcept:
    cdef View target_rows, source_rows
    cdef View* views[2]
    cdef char roomy[2 * WIDEST_BYTES + SPARE_BYTES]
    cdef int64_t low, high
    byte_span(source, &low, &high)
    columns.size, columns.source_end = itemsize(source.code), source.data + high
    copy_layout(&target_rows, target)
    copy_layout(&source_rows, source)
    if high - low <= 2 * WIDEST_BYTES:  # as one row that is broadcast, whose every use is near the end
        memcpy(roomy, source.data + low, high - low)
        source_rows.data, columns.source_end = <char*>roomy - low, <char*>roomy + sizeof(roomy)
    target_rows.rank = source_rows.rank = rank
    views[0], views[1] = &target_rows, &source_rows
    walk(shuffle_rows, columns, views, 2, 2 * columns.count * columns.size)


cdef void copy_columns(const View* target, const View* source, Columns* columns) noexcept:
    """The views differ only in the size of their last axis. The caller has set offsets and filling."""
    columns.count = target.sizes[target.rank - 1]
    _walk_rows(target, source, target.rank - 1, columns)


cdef void _put_in_memory_order(View* target, View* source) noexcept:
    cdef int placed, axis
    for axis in range(target.rank - 1, -1, -1):
        if target.sizes[axis] == 1:
            remove_axis(target, axis)
            remove_axis(source, axis)
    for placed in range(1, target.rank):
        for axis in range(placed, 0, -1):
            if target.strides[axis - 1] > target.strides[axis]:
                break
            swap_axes(target, axis - 1, axis)
            swap_axes(source, axis - 1, axis)


cdef bint _gains(const View* source, int rank) noexcept:
    """Not where the iterator would transpose the rows or merge them, nor where a load gets one element."""
    cdef bint merges = True
    cdef int axis
    if llabs(source.strides[source.rank - 1]) * itemsize(source.code) >= SPARE_BYTES:
        return False
    for axis in range(rank, source.rank):
        if 0 < llabs(source.strides[rank - 1]) < llabs(source.strides[axis]):
            return False
        merges &= source.strides[axis - 1] == source.strides[axis] * source.sizes[axis]
    return not merges


cdef void copy_rearranged(View* target, View* source) noexcept:
    """As `copy_elements`, into a dense target, whose last few axes may count as a row. Changes the views."""
    cdef Columns columns
    cdef int64_t step, i
    if numel(target) < 2 * FEWEST_ROWS or target.code != source.code or not has_shuffle():
        copy_elements(target, source)
        return
    _put_in_memory_order(target, source)
    cdef int rank = target.rank
    columns.count, columns.offsets[0] = 1, 0
    while rank > 1 and _is_narrow(columns.count * target.sizes[rank - 1], target.code):
        rank -= 1
        step = source.strides[rank] * itemsize(source.code)
        for i in range(columns.count, columns.count * target.sizes[rank]):
            columns.offsets[i] = columns.offsets[i - columns.count] + step
        columns.count *= target.sizes[rank]
    if columns.count > 1 and _gains(source, rank) and _comes_in_runs(target, source, rank, columns.count):
        _walk_rows(target, source, rank, &columns)
    else:
        copy_elements(target, source)
