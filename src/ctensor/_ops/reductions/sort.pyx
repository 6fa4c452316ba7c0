"""Sorting, top-k and the median. Equal elements keep their order, and NaN counts as the highest value."""

from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.math cimport NAN
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from ctensor._args.numpy_names cimport dim_or_axis
from ctensor._args.outputs cimport deliver_indices, deliver_pair
from ctensor._engine.copying cimport Temporaries, contiguous_copy, make_contiguous, move_to_copy
from ctensor._kernels.reductions.sort cimport (
    LONGEST_LANE_BITS, MOST_SELECTED, SHORT_LANE, Ordering, measure_keys, pack_lanes, radix_sort_lanes,
    rank_lanes, select_lanes, sort_code, suits_radix_sort, unpack_lanes,
)
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BOOL, INT64, UINT64, is_float, itemsize
from ctensor._runtime.layout cimport View, as_axis, as_integer, copy_layout, numel, swap_axes
from ctensor._runtime.storage cimport allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, view_of
from ctensor._runtime.threads cimport run_alone, run_task

from ctensor._ops.reductions import reduce
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import cast_method, function

cdef enum:
    HEAP_SHARE = 32  # a heap pays where it keeps at most one element in so many,
    SMALL_HEAP = 2  # and these besides
    ALWAYS_RANKED = 20  # comparing all pairs of a longer lane pays only where NumPy would not start in time,
    FEW_ELEMENTS = 512  # as for these
    SORTED_WHOLE = 128  # a lane so short is sorted sooner than partitioned


cdef object _as_array(char* data, int code, int64_t lanes, int64_t length):
    import numpy

    memory = PyMemoryView_FromMemory(data, lanes * length * itemsize(code), PyBUF_WRITE)
    return numpy.ndarray((lanes, length), name_of(code), memory)


cdef int _sort_words(const Ordering* job, int64_t lanes) except -1:
    array = _as_array(<char*>job.words, UINT64, lanes, job.length)
    if 2 * (job.kept - 1) < job.length and job.length > SORTED_WHOLE:
        array.partition(job.kept - 1)
        array = array[:, :job.kept]
    array.sort()
    return 0


cdef int _order_lanes(Ordering* job, int64_t lanes) except -1:
    cdef int64_t lane_work = job.length * (itemsize(job.code) + 16)
    if job.length == 1:
        memset(job.indices, 0, 8 * lanes)
        if job.values != NULL:
            memcpy(job.values, job.source, lanes * itemsize(job.code))
        return 0
    if job.length <= ALWAYS_RANKED or (job.length <= SHORT_LANE and lanes * job.length <= FEW_ELEMENTS):
        run_task(rank_lanes, job, lanes, 4 * lane_work)
        return 0
    if job.kept <= min(job.length // HEAP_SHARE + SMALL_HEAP, <int64_t>MOST_SELECTED):
        run_task(select_lanes, job, lanes, job.length * itemsize(job.code) + 1024 * job.kept)
        return 0
    job.words, job.lowest_key, job.idle_bits, job.key_bits = <uint64_t*>job.indices, 0, 0, 64
    if job.kept == job.length:
        run_alone(measure_keys, job, lanes, job.length * itemsize(job.code))
    cdef bint by_radix = suits_radix_sort(job)
    if by_radix or job.kept < job.length:
        words = allocate_storage(8 * lanes * job.length)
        job.words = <uint64_t*>words.data
    if by_radix:
        run_task(radix_sort_lanes, job, lanes, 4 * lane_work)
        return 0
    run_task(pack_lanes, job, lanes, lane_work)
    _sort_words(job, lanes)
    run_task(unpack_lanes, job, lanes, lane_work)
    return 0


cdef TensorBase _restore(TensorBase result, View* view, int axis, int code):
    """Give a result, whose lanes lie on the last axis, the axes and the dtype that it should have."""
    if axis >= view.rank - 1 and view.code == code:
        return result
    if view.rank:
        swap_axes(view, axis, view.rank - 1)
    return contiguous_copy(view, code)


cdef object _order(TensorBase input, k, dim, bint descending, bint with_values, out):
    """The first `k` of each lane in order; all of them if `k` is None."""
    cdef View source, values, indices
    cdef Ordering job
    read_view(input, &source)
    cdef int axis = as_axis(dim, source.rank), last = source.rank - 1, code = source.code
    job.code, job.descending, job.values = sort_code(code), descending, NULL
    job.length = source.sizes[axis] if source.rank else 1
    job.kept = job.length if k is None else as_integer(k, "k")
    if not 0 <= job.kept <= job.length:
        raise ShapeError(f"k is {job.kept}, but it must be from 0 to {job.length}, the size of dim {dim}")
    if job.length > <int64_t>1 << LONGEST_LANE_BITS and job.kept > MOST_SELECTED:
        raise ShapeError(f"cannot sort over 2**{<int>LONGEST_LANE_BITS} elements; dim {dim} has {job.length}")
    if source.rank == 0 or job.kept == job.length == 1:  # each element is a lane, in any order of axes
        job.kept, axis = 1, last
        copy_layout(&indices, &source)
    else:
        swap_axes(&source, axis, last)
        copy_layout(&indices, &source)
        indices.sizes[last] = job.kept
    copy_layout(&values, &indices)
    values.code, indices.code = job.code, INT64
    cdef TensorBase positions = allocate(&indices), found = allocate(&values) if with_values else None
    if numel(&indices):
        held = Temporaries()
        make_contiguous(&source, job.code, held)
        job.source, job.indices = source.data, <int64_t*>indices.data
        if with_values:
            job.values = values.data
        _order_lanes(&job, numel(&indices) // job.kept)
    positions = _restore(positions, &indices, axis, INT64)
    if not with_values:
        return deliver_indices(positions, out)
    return deliver_pair(_restore(found, &values, axis, code), positions, out)


def topk(
    TensorBase input not None, k not None, dim=-1, bint largest=True, bint sorted=True, *, out=None,
    axis=None,
):
    """The `k` largest or smallest values along `dim` with their indices. They always come sorted."""
    dim = dim_or_axis(dim, axis, -1)
    if input.code == BOOL:
        raise TypeError(
            function("topk") + " does not take bool; call " + cast_method("byte", "uint8") + " first"
        )
    return _order(input, k, dim, largest, True, out)


def sort(TensorBase input not None, dim=-1, bint descending=False, *, stable=False, out=None, axis=None):
    """The values in order along `dim`, with their indices. The sort is always stable."""
    dim = dim_or_axis(dim, axis, -1)
    return _order(input, None, dim, descending, True, out)


def argsort(TensorBase input not None, dim=-1, bint descending=False, *, stable=False, out=None, axis=None):
    """The indices that put the values in order along `dim`. The sort is always stable."""
    dim = dim_or_axis(dim, axis, -1)
    return _order(input, None, dim, descending, False, out)


cdef int _require_elements(int64_t count) except -1:
    if count == 0:
        raise ShapeError(function("median") + " needs at least one element to choose from")
    return 0


cdef bint _has_nan(TensorBase input, const View* view) except -1:
    if not is_float(view.code) or numel(view) == 0:
        return False
    cdef double highest = reduce.amax(input).item()
    return highest != highest


cdef TensorBase _median_of_all(TensorBase input, View* source):
    cdef int code = source.code
    cdef int64_t count = numel(source)
    if (count == 0 and is_float(code)) or _has_nan(input, source):
        return input.new_full((), NAN)
    _require_elements(count)
    cdef Temporaries held = Temporaries()
    move_to_copy(source, sort_code(code), held)
    _as_array(source.data, source.code, 1, count).partition((count - 1) // 2)
    source.data, source.rank = source.data + (count - 1) // 2 * itemsize(source.code), 0
    return contiguous_copy(source, code)


def median(
    TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False
):
    """The middle value, or the lower of two; NaN if there is one. Along `dim`, it comes with its index."""
    cdef View source
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    read_view(input, &source)
    input = view_of(input, &source)
    if dim is None:
        if keepdim or out is not None:
            raise TypeError(function("median") + " takes keepdim and out only with a dim")
        return _median_of_all(input, &source)
    cdef int along = as_axis(dim, source.rank)
    cdef int64_t length = source.sizes[along] if source.rank else 1, middle = (length - 1) // 2
    _require_elements(length)
    values, indices = _order(input, middle + 1, dim, False, True, None)
    if source.rank:
        place = (slice(None),) * along + (slice(middle, None) if keepdim else middle,)
        values, indices = values[place].clone(), indices[place].clone()
    if _has_nan(input, &source):
        highest, first = reduce.max(input, dim, keepdim)  # which finds the first NaN
        is_number = highest == highest
        values, indices = values.where(is_number, highest), indices.where(is_number, first)
    return deliver_pair(values, indices, out)
