"""One result for each row. Batch, Ragged and masks share `reduce_rows`; the methods of Ragged follow it."""

from libc.math cimport INFINITY, NAN

from ctensor._args.numpy_names cimport dim_or_axis
from ctensor._args.outputs cimport accumulator_code
from ctensor._engine.copying cimport Temporaries, fill_elements, make_contiguous
from ctensor._engine.scalars cimport Scalar, require_scalar
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.reductions.exponentials cimport logsumexp_reducer
from ctensor._kernels.reductions.extremes cimport extreme_reducer, truth_reducer
from ctensor._kernels.reductions.products cimport product_reducer
from ctensor._kernels.reductions.sums cimport sum_reducer
from ctensor._kernels.reductions.variances cimport variance_reducer
from ctensor._kernels.rows.segment_reductions cimport Reduction, reduce_segments
from ctensor._kernels.rows.segments cimport Bounds
from ctensor._pack.padding cimport store_exactly
from ctensor._pack.ragged cimport RaggedBase, depth_of, new_offsets, new_ragged, read_rows
from ctensor._rows.ops.axes cimport even_offsets, flat_offsets, name_of_list, outer_offsets, shape_text, under
from ctensor._rows.segments cimport new_segments, segments_between
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport BOOL, FLOAT32, FLOAT64, INT64, UINT8, is_float
from ctensor._runtime.layout cimport View, axis_set, copy_layout, insert_axis
from ctensor._runtime.tensor cimport read_view, view_of

from ctensor._args.values_indices import ValuesIndices
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import cast_method, function, literal, parameter, setting

cdef enum:
    ANY_LENGTH = 1 << 30  # for which a sum of floats ends as doubles

cdef frozenset NEED_ITEMS = frozenset(["amax", "amin", "argmax", "argmin", "last"])


cdef bint needs_items(str name) noexcept:
    return name in NEED_ITEMS


cdef int64_t first_empty(Segments rows) noexcept:
    """Or -1."""
    cdef int64_t row
    for row in range(rows.count):
        if rows.begins[row] == rows.ends[row]:
            return row
    return -1


cdef double _choose_loops(Reduction* job, str name, int code) except? -2:
    """For items of this dtype. Returns the result for an empty row."""
    cdef int widened = code if is_float(code) else INT64
    job.code, job.gives_extras, job.divides, job.takes_root = code, False, False, False
    job.is_sum = name == "sum" or name == "mean"
    if name == "sum":
        job.code = widened
        job.reducer = sum_reducer(code if code == BOOL or code == UINT8 else widened, ANY_LENGTH, 1)
    elif name == "mean":
        job.code, job.divides = code if is_float(code) else FLOAT32, True
        job.reducer = sum_reducer(code if is_float(code) else FLOAT64, ANY_LENGTH, 1)
        return NAN
    elif (name == "amax" or name == "amin") and code == BOOL:
        job.reducer = truth_reducer(name == "amax")
    elif name == "amax" or name == "amin":
        job.reducer = extreme_reducer(code, name == "amax", False)
    elif name == "argmax" or name == "argmin":
        job.code, job.gives_extras, job.reducer = INT64, True, extreme_reducer(code, name == "argmax", True)
    elif name == "any" or name == "all":
        job.code, job.reducer = UINT8 if code == UINT8 else BOOL, truth_reducer(name == "any")
        return name == "all"
    elif name == "prod":
        job.code, job.reducer = widened, product_reducer(accumulator_code(widened))
        return 1
    elif name == "logsumexp":
        job.code = code if is_float(code) else FLOAT32
        job.reducer = logsumexp_reducer(accumulator_code(job.code))
        return -INFINITY
    elif name == "var" or name == "std":
        if not is_float(code):
            raise TypeError(
                function(name) + f" needs a floating-point dtype, not {name_of(code)}; call "
                + cast_method("float", "float32") + " first"
            )
        job.divides, job.takes_root, job.reducer = True, name == "std", variance_reducer(1, False)
        return NAN
    return 0


cdef TensorBase _last(Segments rows, const char* of_nothing):
    cdef Segments last = new_segments(rows.values, &rows.view, rows.count)
    cdef TensorBase results = rows.new_items(rows.count, rows.view.code)
    cdef Offsets places = even_offsets(rows.count, 1)
    cdef View view
    cdef int64_t row
    for row in range(rows.count):
        last.begins[row], last.ends[row] = max(rows.ends[row] - 1, rows.begins[row]), rows.ends[row]
    last.measure()
    if last.total < rows.count:
        read_view(results, &view)
        fill_elements(&view, of_nothing)
    last.copy_to(results.data, places.data, rows.count)
    return results


cdef TensorBase reduce_rows(
    Segments rows, str name, object default=None, object dtype=None, double correction=0
):
    """`name` is that of a method. The caller refuses an empty row that has no result."""
    cdef Reduction job
    cdef Bounds bounds = rows.for_kernel()
    cdef Scalar given
    cdef View items
    cdef Temporaries held = Temporaries()
    copy_layout(&items, &rows.view)
    if name == "mean" and not is_float(code_of(dtype, FLOAT32)):
        raise TypeError(function(name) + " needs a floating-point dtype, not " + literal(dtype))
    if dtype is not None:
        make_contiguous(&items, code_of(dtype, items.code), held)
    cdef double of_nothing = _choose_loops(&job, name, items.code)
    job.code = code_of(dtype, job.code)
    if default is None:
        convert(<char*>&job.of_nothing, job.code, <char*>&of_nothing, FLOAT64, 1)
    else:
        require_scalar(default, &given, "default")
        store_exactly(&given, <char*>&job.of_nothing, job.code, "default")
    if name == "last":
        return _last(rows, <char*>&job.of_nothing)
    cdef TensorBase results = rows.new_items(rows.count, job.code)
    make_contiguous(&items, job.reducer.input_code, held)
    job.items, job.item_count, job.width = items.data, items.sizes[0], rows.width
    job.results, job.correction, job.bounds = results.data, correction, &bounds
    reduce_segments(&job)
    return results


cdef Segments _merged(TensorBase joined, const View* view, Offsets offsets, int64_t features):
    """Rows whose items are the elements on the axes of features that these bits name, too."""
    cdef View merged
    cdef int64_t each = 1, row
    cdef int axis
    if features == 0:
        return segments_between(joined, view, offsets)
    cdef list moved = [0], kept = []
    for axis in range(1, view.rank):
        (moved if features >> axis & 1 else kept).append(axis)
        each *= view.sizes[axis] if features >> axis & 1 else 1
    joined = view_of(joined, view).permute(*moved, *kept).flatten(0, len(moved) - 1)
    read_view(joined, &merged)
    cdef Offsets scaled = new_offsets(offsets.count)
    for row in range(offsets.count + 1):
        scaled.data[row] = offsets.data[row] * each
    return segments_between(joined, &merged, scaled)


cdef Offsets count_true(TensorBase mask, Offsets offsets):
    """The offsets of what a mask keeps of each list."""
    cdef View view
    cdef int64_t row
    read_view(mask, &view)
    cdef TensorBase counts = reduce_rows(_merged(mask, &view, offsets, (<int64_t>1 << view.rank) - 2), "sum")
    cdef Offsets kept = new_offsets(offsets.count)
    for row in range(offsets.count):
        kept.data[row + 1] = kept.data[row] + (<int64_t*>counts.data)[row]
    return kept


cdef object _reduce_densely(TensorBase values, str name, dim, bint keepdim, dtype, double correction):
    options = {} if dtype is None else {"dtype": dtype}
    if name == "var" or name == "std":
        options = {"correction": correction}
    if name == "mean" and dtype is None and not is_float(values.code):
        return values.mean(dim, keepdim, dtype=dtype_of(FLOAT64)).float()
    return getattr(values, name)(dim, keepdim=keepdim, **options)


cdef object _reduce(RaggedBase rows, str name, dim, bint keepdim, default, dtype=None, double correction=0):
    cdef View view
    cdef Offsets root = read_rows(rows, &view), offsets = root
    cdef int depth = depth_of(root), rank = depth + view.rank, first = 0, axis
    cdef int64_t axes = (<int64_t>1 << rank) - 1 if dim is None else axis_set(dim, rank)
    cdef int64_t uneven = axes & ((<int64_t>2 << depth) - 1), features = axes >> depth & ~1
    if dim is None:
        result = _reduce_densely(rows.joined.flatten(), name, 0, False, dtype, correction)
        return result.view((1,) * rank) if keepdim else result
    if uneven == 0 and features:
        dims = [axis for axis in range(1, view.rank) if features >> axis & 1]
        dim = dims if len(dims) > 1 else dims[0]
        return new_ragged(_reduce_densely(rows.joined, name, dim, keepdim, dtype, correction), root)
    while first < depth and not uneven >> first & 1:
        first += 1
    if first == 0 or uneven != (<int64_t>2 << depth) - (<int64_t>1 << first):
        raise IndexError(
            function(name) + f" cannot reduce dim {dim} of shape {shape_text(rows)}, as lists of different "
            "lengths do not line up. Reduce from the innermost uneven axis outwards, as with "
            + setting("dim", depth)
        )
    for _ in range(first - 1):
        offsets = offsets.inner
    cdef Segments lists = _merged(rows.joined, &view, flat_offsets(offsets), features)
    if default is None and needs_items(name) and first_empty(lists) >= 0:
        raise ShapeError(
            f"{name_of_list(root, first - 1, first_empty(lists))} is empty, so " + function(name)
            + " has nothing to give for it; pass " + parameter("default")
        )
    cdef TensorBase results = reduce_rows(lists, name, default, dtype, correction)
    if keepdim:
        read_view(results, &view)
        for axis in range(first, rank):
            if axes >> axis & 1:
                insert_axis(&view, axis - first + 1, 1, 1)
        results = view_of(results, &view)
    return under(outer_offsets(root, first - 1), results)


cdef double _correction(bint unbiased, object correction) except? -1:
    if correction is not None and not unbiased:
        raise TypeError("give unbiased or correction, not both")
    return unbiased if correction is None else correction


def sum(
    RaggedBase input not None, dim=1, bint keepdim=False, *, dtype=None, default=None, axis=None,
    bint keepdims=False
):
    """The sum of each row; 0 for an empty one. Bools and integers add up as int64."""
    return _reduce(input, "sum", dim_or_axis(dim, axis, 1), keepdim or keepdims, default, dtype)


def mean(
    RaggedBase input not None, dim=1, bint keepdim=False, *, dtype=None, default=None, axis=None,
    bint keepdims=False
):
    """The mean of each row; NaN for an empty one. Bools and integers give float32."""
    return _reduce(input, "mean", dim_or_axis(dim, axis, 1), keepdim or keepdims, default, dtype)


def prod(
    RaggedBase input not None, dim=1, bint keepdim=False, *, dtype=None, default=None, axis=None,
    bint keepdims=False
):
    """The product of each row; 1 for an empty one."""
    return _reduce(input, "prod", dim_or_axis(dim, axis, 1), keepdim or keepdims, default, dtype)


def var(
    RaggedBase input not None, dim=1, bint unbiased=True, bint keepdim=False, *, correction=None,
    default=None, axis=None, bint keepdims=False
):
    """The variance of each row, which divides by its length less `correction` (or 1)."""
    cdef double lost = _correction(unbiased, correction)
    return _reduce(input, "var", dim_or_axis(dim, axis, 1), keepdim or keepdims, default, None, lost)


def std(
    RaggedBase input not None, dim=1, bint unbiased=True, bint keepdim=False, *, correction=None,
    default=None, axis=None, bint keepdims=False
):
    """The standard deviation of each row: the square root of `var`."""
    cdef double lost = _correction(unbiased, correction)
    return _reduce(input, "std", dim_or_axis(dim, axis, 1), keepdim or keepdims, default, None, lost)


def logsumexp(
    RaggedBase input not None, dim=1, bint keepdim=False, *, default=None, axis=None, bint keepdims=False
):
    """The logarithm of the sum of the exponentials of each row; -inf for an empty one."""
    return _reduce(input, "logsumexp", dim_or_axis(dim, axis, 1), keepdim or keepdims, default)


def any(
    RaggedBase input not None, dim=1, bint keepdim=False, *, default=None, axis=None, bint keepdims=False
):
    """Whether some item of each row is not zero."""
    return _reduce(input, "any", dim_or_axis(dim, axis, 1), keepdim or keepdims, default)


def all(
    RaggedBase input not None, dim=1, bint keepdim=False, *, default=None, axis=None, bint keepdims=False
):
    """Whether no item of each row is zero."""
    return _reduce(input, "all", dim_or_axis(dim, axis, 1), keepdim or keepdims, default)


def amax(
    RaggedBase input not None, dim=1, bint keepdim=False, *, default=None, axis=None, bint keepdims=False
):
    """The highest item of each row. An empty row needs `default`."""
    return _reduce(input, "amax", dim_or_axis(dim, axis, 1), keepdim or keepdims, default)


def amin(
    RaggedBase input not None, dim=1, bint keepdim=False, *, default=None, axis=None, bint keepdims=False
):
    """The lowest item of each row. An empty row needs `default`."""
    return _reduce(input, "amin", dim_or_axis(dim, axis, 1), keepdim or keepdims, default)


def argmax(
    RaggedBase input not None, dim=1, bint keepdim=False, *, default=None, axis=None, bint keepdims=False
):
    """The position in each row of its first highest item. An empty row needs `default`."""
    return _reduce(input, "argmax", dim_or_axis(dim, axis, 1), keepdim or keepdims, default)


def argmin(
    RaggedBase input not None, dim=1, bint keepdim=False, *, default=None, axis=None, bint keepdims=False
):
    """The position in each row of its first lowest item. An empty row needs `default`."""
    return _reduce(input, "argmin", dim_or_axis(dim, axis, 1), keepdim or keepdims, default)


def last(RaggedBase input not None, bint keepdim=False, *, default=None):
    """The last item of each row, or of each innermost list. An empty one needs `default`."""
    cdef View view
    return _reduce(input, "last", depth_of(read_rows(input, &view)), keepdim, default)


def highest(RaggedBase input not None, dim=1, bint keepdim=False, *, default=None):
    """`amax` and `argmax` together. For an empty row, the position is -1."""
    positions = argmax(input, dim, keepdim, default=None if default is None else -1)
    return ValuesIndices((amax(input, dim, keepdim, default=default), positions))


def lowest(RaggedBase input not None, dim=1, bint keepdim=False, *, default=None):
    """`amin` and `argmin` together. For an empty row, the position is -1."""
    positions = argmin(input, dim, keepdim, default=None if default is None else -1)
    return ValuesIndices((amin(input, dim, keepdim, default=default), positions))
