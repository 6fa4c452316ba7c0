"""Copies that repeat a whole tensor or each of its positions."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport llabs

from ctensor._args.shapes cimport spread_or_listed
from ctensor._engine.copying cimport Temporaries, contiguous_copy, make_contiguous, move_to_copy
from ctensor._kernels.cast cimport convert
from ctensor._kernels.move cimport copy_bytes
from ctensor._ops._narrow_rows cimport copy_rearranged, has_scattered_rows
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport INT32, INT64, add_overflows, itemsize, multiply_overflows, word_t
from ctensor._runtime.layout cimport (
    View, as_axis, as_integer, copy_layout, insert_axis, numel, read_sizes, shape_of,
)
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view
from ctensor._runtime.threads cimport run_task

from ctensor._runtime.errors import ShapeError

cdef enum:
    SHORT_RUN = 8


cdef inline int _add_axis(
    View* target, View* source, int64_t size, int64_t stride, int64_t source_stride
) except -1:
    if size != 1:
        insert_axis(target, target.rank, size, stride)
        insert_axis(source, source.rank, size, source_stride)
    return 0


cdef inline bint _has_sparse_rows(const View* view) noexcept:
    """Stepped rows count too, if a register holds no more than two of their elements."""
    cdef int last = view.rank - 1
    return has_scattered_rows(view) or (
        last >= 0 and view.sizes[last] > 1 and llabs(view.strides[last]) == 2 and itemsize(view.code) >= 4
    )


cdef TensorBase _repeated(View* source, const View* counts, bint each_position):
    """Each axis of the result is walked as two, and along one of them the source stands still."""
    cdef View result, target, spread
    cdef int axis
    cdef int64_t size, count, stride
    copy_layout(&result, source)
    for axis in range(source.rank):
        if counts.sizes[axis] < 0:
            raise ShapeError(f"cannot repeat axis {axis} a negative number of times ({counts.sizes[axis]})")
        if multiply_overflows(source.sizes[axis], counts.sizes[axis], &result.sizes[axis]):
            raise ShapeError(f"the repeated size of axis {axis} overflows 64 bits")
    cdef TensorBase repeated = allocate(&result)
    if numel(&result) == 0:
        return repeated
    if _has_sparse_rows(source) and numel(&result) > numel(source):
        held = Temporaries()
        move_to_copy(source, source.code, held)  # gathers them once, not for each repeat
    target.data, target.code, target.rank = result.data, result.code, 0
    spread.data, spread.code, spread.rank = source.data, source.code, 0
    for axis in range(source.rank):
        size, count, stride = source.sizes[axis], counts.sizes[axis], result.strides[axis]
        _add_axis(&target, &spread, size, stride * count if each_position else stride, source.strides[axis])
        _add_axis(&target, &spread, count, stride if each_position else stride * size, 0)
    copy_rearranged(&target, &spread)
    return repeated


cdef TensorBase _tiled(TensorBase input, object repeats, bint may_be_short):
    cdef View source, counts
    read_sizes(repeats, &counts)
    read_view(input, &source)
    if counts.rank < source.rank and not may_be_short:
        raise ShapeError(
            f"repeats {shape_of(&counts)} needs a count for each axis of shape {shape_of(&source)}"
        )
    while counts.rank < source.rank:
        insert_axis(&counts, 0, 1, 0)
    while source.rank < counts.rank:
        insert_axis(&source, 0, 1, 0)
    return _repeated(&source, &counts, False)


def repeat(TensorBase input not None, repeats=(), *rest):
    """Repeats the whole tensor along each axis. Extra counts add leading axes."""
    return _tiled(input, spread_or_listed(repeats, rest), False)


def tile(TensorBase input not None, dims=(), *rest):
    """As `repeat`, but with fewer counts than axes it repeats the last axes."""
    return _tiled(input, spread_or_listed(dims, rest), True)


# Source and target are contiguous. Item i of each source row fills a target row up to `ends[i]`.
cdef struct Spread:
    char* target
    const char* source
    const int64_t* ends
    int64_t count
    int64_t item_bytes


cdef inline void _spread_words(
    word_t* target, const word_t* source, const int64_t* ends, int64_t item, int64_t position, int64_t stop
) noexcept nogil:
    """Writes past the end of a run where the next overwrites it, as short runs defeat branch prediction."""
    cdef int64_t end, i
    cdef word_t value
    while position < stop:
        value, end = source[item], min(ends[item], stop)
        if end + SHORT_RUN <= stop:
            while True:
                for i in range(SHORT_RUN):
                    target[position + i] = value
                position += SHORT_RUN
                if position >= end:
                    break
        else:
            for i in range(position, end):
                target[i] = value
        position, item = end, item + 1


cdef void _spread_row(const Spread* spread, int64_t row, int64_t position, int64_t stop) noexcept nogil:
    cdef int64_t size = spread.item_bytes, item = 0, high = spread.count, middle, i
    cdef char* target = spread.target + row * spread.ends[spread.count - 1] * size
    cdef const char* source = spread.source + row * spread.count * size
    cdef bint aligned = (<size_t>source | <size_t>target) & (size - 1) == 0
    while item < high and position:
        middle = (item + high) // 2
        if spread.ends[middle] <= position:
            item = middle + 1
        else:
            high = middle
    if size == 1:
        _spread_words(<uint8_t*>target, <const uint8_t*>source, spread.ends, item, position, stop)
    elif size == 2 and aligned:
        _spread_words(<uint16_t*>target, <const uint16_t*>source, spread.ends, item, position, stop)
    elif size == 4 and aligned:
        _spread_words(<uint32_t*>target, <const uint32_t*>source, spread.ends, item, position, stop)
    elif size == 8 and aligned:
        _spread_words(<uint64_t*>target, <const uint64_t*>source, spread.ends, item, position, stop)
    else:
        for i in range(position, stop):
            while spread.ends[item] <= i:
                item += 1
            copy_bytes(target + i * size, source + item * size, size)


cdef void _spread_range(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Spread* spread = <const Spread*>context
    cdef int64_t width = spread.ends[spread.count - 1], row = begin // width
    while row * width < end:
        _spread_row(spread, row, max(begin - row * width, 0), min(end - row * width, width))
        row += 1


cdef int _running_totals(View* counts, Temporaries held) except -1:
    """Point the view at a private int64 copy, in which each count is added to those before it."""
    move_to_copy(counts, INT64, held)
    cdef int64_t* ends = <int64_t*>counts.data
    cdef int64_t i, total = 0
    for i in range(numel(counts)):
        if ends[i] < 0:
            raise ShapeError(f"repeats[{i}] is negative ({ends[i]})")
        if add_overflows(total, ends[i], &total):
            raise ShapeError("the sum of repeats overflows 64 bits")
        ends[i] = total
    return 0


cdef int _check_output_size(object output_size, int64_t length) except -1:
    if output_size is not None and as_integer(output_size, "output_size") != length:
        raise ShapeError(f"output_size is {output_size}, but the repeats add up to {length}")
    return 0


cdef TensorBase _repeated_unevenly(View* source, int axis, View* counts, object output_size):
    cdef View result
    cdef int later
    if counts.sizes[0] != source.sizes[axis]:
        raise ShapeError(
            f"repeats has {counts.sizes[0]} counts, but axis {axis} has size {source.sizes[axis]}"
        )
    cdef Temporaries held = Temporaries()
    _running_totals(counts, held)
    cdef Spread spread = Spread(NULL, NULL, <int64_t*>counts.data, counts.sizes[0], itemsize(source.code))
    copy_layout(&result, source)
    result.sizes[axis] = spread.ends[spread.count - 1] if spread.count else 0
    _check_output_size(output_size, result.sizes[axis])
    cdef TensorBase repeated = allocate(&result)
    if numel(&result):
        make_contiguous(source, source.code, held)
        for later in range(axis + 1, source.rank):
            spread.item_bytes *= source.sizes[later]
        spread.target, spread.source = result.data, source.data
        run_task(_spread_range, &spread, numel(&result) // result.strides[axis], 2 * spread.item_bytes + 4)
    return repeated


cdef int _read_counts(TensorBase repeats, View* counts) except -1:
    read_view(repeats, counts)
    if counts.code != INT64 and counts.code != INT32:
        raise TypeError(f"repeats must be int64 or int32, not {name_of(counts.code)}")
    if counts.rank > 1:
        raise ShapeError(f"repeats must have at most one axis, not shape {shape_of(counts)}")
    return 0


cdef TensorBase _positions(const View* counts):
    """0, 1, 2 and so on, in the shape and dtype of the counts."""
    cdef View view
    cdef int64_t i
    if counts.rank != 1:
        raise ShapeError("repeats must have one axis when it is the only argument")
    copy_layout(&view, counts)
    view.code = INT64
    cdef TensorBase positions = allocate(&view)
    for i in range(view.sizes[0]):
        (<int64_t*>view.data)[i] = i
    return positions if counts.code == INT64 else contiguous_copy(&view, counts.code)


def repeat_interleave(TensorBase input not None, repeats=None, dim=None, *, output_size=None):
    """Repeats each position of axis `dim`, or of the flattened tensor, by one count or by its own.

    Without `repeats`, the input holds the counts, and their positions are repeated.
    """
    cdef View source, counts
    cdef int64_t count = 0
    cdef int axis = 0, other
    cdef bint even = True
    if repeats is None:
        _read_counts(input, &counts)
        input, repeats = _positions(&counts), input
    if isinstance(repeats, TensorBase):
        _read_counts(<TensorBase>repeats, &counts)
        even = numel(&counts) == 1
        if even:
            convert(<char*>&count, INT64, counts.data, counts.code, 1)
    else:
        count = as_integer(repeats, "repeats")
    read_view(input, &source)
    if dim is None:
        held = Temporaries()
        make_contiguous(&source, source.code, held)
        source.sizes[0], source.strides[0], source.rank = numel(&source), 1, 1
    elif source.rank == 0:
        raise IndexError("a tensor of rank 0 has no axis to repeat")
    else:
        axis = as_axis(dim, source.rank)
    if not even:
        return _repeated_unevenly(&source, axis, &counts, output_size)
    for other in range(source.rank):
        counts.sizes[other] = count if other == axis else 1
    _check_output_size(output_size, count * source.sizes[axis])
    return _repeated(&source, &counts, True)
