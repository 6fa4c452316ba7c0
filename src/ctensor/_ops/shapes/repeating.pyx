"""Copies that repeat a whole tensor or each of its positions."""

from libc.stdint cimport int64_t
from libc.stdlib cimport llabs

from ctensor._args.shapes cimport spread_or_listed
from ctensor._engine.copying cimport Temporaries, make_contiguous, move_to_copy
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.repeats cimport Repeats, repeat_items
from ctensor._ops.elementwise._narrow_rows cimport copy_rearranged, has_scattered_rows
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport INT32, INT64, add_overflows, itemsize, multiply_overflows
from ctensor._runtime.layout cimport (
    View, as_axis, as_integer, copy_layout, insert_axis, numel, read_sizes, shape_of,
)
from ctensor._runtime.slices cimport span
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view
from ctensor._runtime.threads cimport run_task

from ctensor._ops.creation.create import arange
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter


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


cdef int64_t _add_up(int64_t[::1] counts) except -1:
    """Add each count to those before it, and return the total."""
    cdef int64_t i, total = 0
    for i in range(counts.shape[0]):
        if counts[i] < 0:
            raise ShapeError(f"repeats[{i}] is negative ({counts[i]})")
        if add_overflows(total, counts[i], &total):
            raise ShapeError("the sum of repeats overflows 64 bits")
        counts[i] = total
    return total


cdef int _check_output_size(object output_size, int64_t length) except -1:
    if output_size is not None and as_integer(output_size, "output_size") != length:
        raise ShapeError(parameter("output_size") + f" is {output_size}, but the repeats add up to {length}")
    return 0


cdef TensorBase _repeated_unevenly(View* source, int axis, View* counts, object output_size):
    cdef View result
    cdef Repeats job
    if counts.sizes[0] != source.sizes[axis]:
        raise ShapeError(
            f"repeats has {counts.sizes[0]} counts, but axis {axis} has size {source.sizes[axis]}"
        )
    cdef Temporaries held = Temporaries()
    move_to_copy(counts, INT64, held)
    copy_layout(&result, source)
    result.sizes[axis] = _add_up(span(<int64_t*>counts.data, counts.sizes[0]))
    _check_output_size(output_size, result.sizes[axis])
    cdef TensorBase repeated = allocate(&result)
    cdef int64_t item = result.strides[axis]
    if numel(&result):
        make_contiguous(source, source.code, held)
        job = Repeats(
            result.data, source.data, item * itemsize(source.code), <int64_t*>counts.data, counts.sizes[0]
        )
        run_task(repeat_items, &job, numel(&result) // item, 2 * job.item_bytes + 4)
    return repeated


cdef int _read_counts(TensorBase repeats, View* counts) except -1:
    read_view(repeats, counts)
    if counts.code != INT64 and counts.code != INT32:
        raise TypeError(f"repeats must be int64 or int32, not {name_of(counts.code)}")
    if counts.rank > 1:
        raise ShapeError(f"repeats must have at most one axis, not shape {shape_of(counts)}")
    return 0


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
        if counts.rank != 1:
            raise ShapeError("repeats must have one axis when it is the only argument")
        input, repeats = arange(counts.sizes[0], dtype=input.dtype), input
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
