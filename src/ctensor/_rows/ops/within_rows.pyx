"""Operations along each row that give a row again: running sums, softmax, differences and sorts."""

from libc.stdint cimport int64_t, uint64_t

from ctensor._args.numpy_names cimport dim_or_axis
from ctensor._args.outputs cimport accumulator_code
from ctensor._engine.copying cimport (
    Temporaries, contiguous_as, contiguous_copy, make_contiguous, move_to_copy,
)
from ctensor._kernels.reductions.exponentials cimport log_softmax_loop, softmax_loop
from ctensor._kernels.reductions.running_sums cimport cumprod_loop, cumsum_loop
from ctensor._kernels.reductions.sort cimport LONGEST_LANE_BITS, sort_code
from ctensor._kernels.rows.segment_reductions cimport Scan, scan_segments
from ctensor._kernels.rows.segment_sorts cimport LONGEST_ON_STACK, Sorting, sort_segments
from ctensor._kernels.rows.segments cimport Bounds
from ctensor._pack.ragged cimport (
    Offsets, RaggedBase, depth_of, innermost, nested_in, new_offsets, new_ragged, read_rows, total_of,
)
from ctensor._rows.ops.axes cimport rank_of, shape_text
from ctensor._rows.segments cimport Segments, as_count, segments_between
from ctensor._runtime.dtypes cimport code_of, name_of
from ctensor._runtime.elements cimport BOOL, INT64, is_float, itemsize
from ctensor._runtime.layout cimport View, as_axis, copy_layout, insert_axis, remove_axis
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate

from ctensor._args.values_indices import ValuesIndices
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import cast_method, function, setting


cdef int _axis_of_values(RaggedBase rows, object dim, str name) except -1:
    """0 for the innermost uneven axis, and from 1 on for the features."""
    cdef int axis = as_axis(dim, rank_of(rows)), depth = depth_of(rows.fences)
    if axis < depth:
        raise IndexError(
            function(name) + f" works along the innermost uneven axis of shape {shape_text(rows)}, with "
            + setting("dim", depth) + f", or along a later one; not along dim {dim}"
        )
    return axis - depth


cdef RaggedBase _scan(RaggedBase rows, str name, object dim, object dtype):
    cdef int axis = _axis_of_values(rows, dim, name)
    if axis:
        return new_ragged(getattr(rows.joined, name)(axis, dtype=dtype), rows.fences)
    cdef View view
    cdef Offsets offsets = read_rows(rows, &view)
    cdef Segments lists = segments_between(rows.joined, &view, innermost(offsets))
    cdef Bounds bounds = lists.for_kernel()
    cdef bint is_running = name == "cumsum" or name == "cumprod"
    cdef int code = code_of(dtype, INT64 if is_running and not is_float(view.code) else view.code)
    if code == BOOL or not (is_running or is_float(code)):
        cast = cast_method("float", "float32")
        raise TypeError(function(name) + f" cannot give {name_of(code)}; call " + cast + " first")
    cdef Scan job
    job.code = accumulator_code(code)
    if is_running:
        job.loop = cumsum_loop(job.code) if name == "cumsum" else cumprod_loop(job.code)
    else:
        job.loop = softmax_loop(job.code) if name == "softmax" else log_softmax_loop(job.code)
    cdef Temporaries held = Temporaries()
    if dtype is not None and code != view.code:
        move_to_copy(&view, code, held)
    make_contiguous(&view, job.code, held)
    cdef TensorBase results = lists.new_items(view.sizes[0], job.code)
    job.target, job.source, job.item_count, job.width = results.data, view.data, view.sizes[0], lists.width
    job.bounds = &bounds
    scan_segments(&job, 3 if is_running else 6)
    return new_ragged(contiguous_as(results, code), offsets)


def cumsum(RaggedBase input not None, dim=1, *, dtype=None, axis=None):
    """The running sum, which starts anew in each row. Bools and integers add up as int64."""
    return _scan(input, "cumsum", dim_or_axis(dim, axis, 1), dtype)


def cumprod(RaggedBase input not None, dim=1, *, dtype=None, axis=None):
    """The running product, which starts anew in each row."""
    return _scan(input, "cumprod", dim_or_axis(dim, axis, 1), dtype)


def softmax(RaggedBase input not None, dim=1, dtype=None, *, axis=None):
    """The exponentials, scaled to add up to 1 in each row."""
    return _scan(input, "softmax", dim_or_axis(dim, axis, 1), dtype)


def log_softmax(RaggedBase input not None, dim=1, dtype=None, *, axis=None):
    """The logarithm of `softmax`, accurate even where that is zero."""
    return _scan(input, "log_softmax", dim_or_axis(dim, axis, 1), dtype)


def diff(RaggedBase input not None, n=1, dim=1):
    """Each item less the one before it, `n` times over. A row gets `n` items shorter, or empty."""
    cdef int64_t order = as_count(n, "n")
    cdef int axis = _axis_of_values(input, dim, "diff")
    if axis or order == 0:
        return new_ragged(input.joined.diff(order, axis), input.fences)
    outer = (slice(None),) * depth_of(input.fences)
    rows = input
    for _ in range(max(min(order, len(input.joined)), 1)):
        later, earlier = rows[(*outer, slice(1, None))], rows[(*outer, slice(-1))]
        rows = later.logical_xor_(earlier) if input.joined.code == BOOL else later.sub_(earlier)
    return rows


cdef Offsets _at_most(Offsets offsets, int64_t most):
    cdef Offsets kept = new_offsets(offsets.count)
    cdef int64_t row
    for row in range(offsets.count):
        kept.data[row + 1] = kept.data[row] + min(offsets.data[row + 1] - offsets.data[row], most)
    return kept


cdef Storage _scratch_for(Offsets offsets):
    cdef int64_t longest = 0, row
    for row in range(offsets.count):
        longest = max(longest, offsets.data[row + 1] - offsets.data[row])
    if longest > <int64_t>1 << LONGEST_LANE_BITS:
        raise ShapeError(f"cannot sort over 2**{<int>LONGEST_LANE_BITS} elements; a row has {longest}")
    return allocate_storage(16 * total_of(offsets) if longest > LONGEST_ON_STACK else 0)


cdef int _move_axis(View* view, int source, int target) except -1:
    cdef int64_t size = view.sizes[source], stride = view.strides[source]
    remove_axis(view, source)
    return insert_axis(view, target, size, stride)


cdef RaggedBase _as_rows(TensorBase columns, View* view, int code, Offsets offsets):
    """Puts the items of a result first again."""
    if view.rank > 1 or view.code != code:
        _move_axis(view, view.rank - 1, 0)
        columns = contiguous_copy(view, code)
    return new_ragged(columns, offsets)


cdef object _order(RaggedBase rows, object k, bint descending, bint with_values):
    """The first `k` of each innermost list in order; all for None. Each feature is sorted on its own."""
    cdef View source, values, indices
    cdef Offsets offsets = read_rows(rows, &source), lists = innermost(offsets), kept = lists
    cdef Segments segments = segments_between(rows.joined, &source, lists)
    cdef Bounds bounds = segments.for_kernel()
    cdef Sorting job
    cdef int64_t column
    cdef int code = source.code, last = source.rank - 1
    if k is not None:
        kept = _at_most(lists, as_count(k, "k"))
        offsets = _with_innermost(offsets, kept)
    job.code, job.descending, job.places, job.bounds = sort_code(code), descending, kept.data, &bounds
    cdef Temporaries held = Temporaries()
    _move_axis(&source, 0, last)
    make_contiguous(&source, job.code, held)
    copy_layout(&values, &source)
    values.sizes[last] = total_of(kept)
    copy_layout(&indices, &values)
    indices.code = INT64
    cdef TensorBase positions = allocate(&indices), found = allocate(&values) if with_values else None
    cdef Storage scratch = _scratch_for(lists)
    job.scratch = <uint64_t*>scratch.data
    for column in range(segments.width if total_of(kept) else 0):
        job.source = source.data + column * total_of(lists) * itemsize(job.code)
        job.indices = <int64_t*>indices.data + column * total_of(kept)
        job.values = values.data + column * total_of(kept) * itemsize(job.code) if with_values else NULL
        sort_segments(&job)
    order = _as_rows(positions, &indices, INT64, offsets)
    return ValuesIndices((_as_rows(found, &values, code, offsets), order)) if with_values else order


cdef Offsets _with_innermost(Offsets offsets, Offsets lists):
    return lists if offsets.inner is None else nested_in(offsets, _with_innermost(offsets.inner, lists))


cdef object _in_rows(RaggedBase rows, object pair):
    return ValuesIndices((new_ragged(pair[0], rows.fences), new_ragged(pair[1], rows.fences)))


def sort(RaggedBase input not None, dim=1, bint descending=False, *, stable=False, axis=None):
    """Each row in order, with the positions that its items had. The sort is stable, and NaN is highest."""
    cdef int along = _axis_of_values(input, dim_or_axis(dim, axis, 1), "sort")
    if along:
        return _in_rows(input, input.joined.sort(along, descending))
    return _order(input, None, descending, True)


def argsort(RaggedBase input not None, dim=1, bint descending=False, *, stable=False, axis=None):
    """The positions that put each row in order. The sort is stable."""
    cdef int along = _axis_of_values(input, dim_or_axis(dim, axis, 1), "argsort")
    if along:
        return new_ragged(input.joined.argsort(along, descending), input.fences)
    return _order(input, None, descending, False)


def topk(RaggedBase input not None, k not None, dim=1, bint largest=True, bint sorted=True, *, axis=None):
    """The `k` largest or smallest items of each row, sorted, with their positions. A short row gives all."""
    cdef int along = _axis_of_values(input, dim_or_axis(dim, axis, 1), "topk")
    return _in_rows(input, input.joined.topk(k, along, largest)) if along else _order(input, k, largest, True)
