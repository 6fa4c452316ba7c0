"""Reductions: operations that turn some axes into one value each."""

from libc.math cimport INFINITY, NAN
from libc.stdint cimport int64_t

from ctensor._args.numpy_names cimport dim_or_axis, required_dim
from ctensor._args.outputs cimport (
    accumulator_code, casts_on_the_way, code_of_result, deliver_indices, deliver_pair,
)
from ctensor._engine.copying cimport Temporaries, copy_elements, deliver, fill_elements, move_to_copy
from ctensor._engine.reduction cimport reduce_axes
from ctensor._engine.reduction_plan cimport Prelude
from ctensor._engine.scalars cimport Scalar, as_double, require_scalar
from ctensor._kernels.copying.cast cimport convert
cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.arithmetic cimport arithmetic
from ctensor._kernels.elementwise.floating cimport floating
from ctensor._kernels.elementwise.formula cimport Formula
from ctensor._kernels.reductions.exponentials cimport logsumexp_reducer
from ctensor._kernels.reductions.extremes cimport extreme_reducer, truth_reducer
from ctensor._kernels.reductions.products cimport product_reducer
from ctensor._kernels.reductions.reducer cimport Reducer
from ctensor._kernels.reductions.sums cimport sum_reducer
from ctensor._kernels.reductions.variances cimport variance_reducer
from ctensor._runtime.dtypes cimport dtype_of, name_of
from ctensor._runtime.elements cimport BOOL, FLOAT32, FLOAT64, INT64, UINT8, is_float, itemsize
from ctensor._runtime.layout cimport View, as_axis, axis_set, numel, set_contiguous_strides, shape_of
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view

from ctensor._ops.elementwise.arithmetic import nan_to_num
from ctensor._ops.elementwise.pointwise import maximum, minimum, mul_
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import cast_method, function, setting

cdef enum:
    ALL_AXES = -1
    FEW_ROWS = 8  # of a tensor that is searched row by row
    FEW_ELEMENTS = 512

cdef struct Reduction:
    View source
    int64_t axes  # a bit for each one that is reduced
    int64_t length  # elements for each result
    bint keepdim


cdef void _choose_axes(Reduction* job, int64_t axes, bint keepdim) noexcept:
    cdef int axis
    job.axes, job.keepdim, job.length = axes, keepdim, 1
    for axis in range(job.source.rank):
        if axes >> axis & 1:
            job.length *= job.source.sizes[axis]


cdef int _read(Reduction* job, TensorBase input, dim, bint keepdim, bint empty_means_all=True) except -1:
    read_view(input, &job.source)
    cdef int64_t axes = ALL_AXES if dim is None else axis_set(dim, job.source.rank)
    _choose_axes(job, ALL_AXES if axes == 0 and empty_means_all else axes, keepdim)
    return 0


cdef int _read_with_one_dim(Reduction* job, TensorBase input, dim, bint keepdim) except -1:
    read_view(input, &job.source)
    _choose_axes(job, ALL_AXES if dim is None else <int64_t>1 << as_axis(dim, job.source.rank), keepdim)
    return 0


cdef int64_t _drop_repeats(Reduction* job) noexcept:
    """Undo an `expand` of the reduced axes. Returns how often each element was there."""
    cdef int64_t repeats = 1
    cdef int axis
    for axis in range(job.source.rank):
        if job.axes >> axis & 1 and job.source.strides[axis] == 0 and job.source.sizes[axis] > 1:
            repeats *= job.source.sizes[axis]
            job.length //= job.source.sizes[axis]
            job.source.sizes[axis] = 1
    return repeats


cdef TensorBase _allocate(const Reduction* job, int code, View* result):
    """A tensor for the result. The view of it has the rank of the source, whatever `keepdim` says."""
    cdef View shown
    cdef int axis
    shown.code, shown.rank = code, 0
    for axis in range(job.source.rank):
        result.sizes[axis] = 1 if job.axes >> axis & 1 else job.source.sizes[axis]
        if job.keepdim or not job.axes >> axis & 1:
            shown.sizes[shown.rank] = result.sizes[axis]
            shown.rank += 1
    cdef TensorBase tensor = allocate(&shown)
    result.data, result.code, result.rank = shown.data, code, job.source.rank
    set_contiguous_strides(result)
    return tensor


cdef TensorBase _run(
    const Reduction* job, Reducer reducer, int code, double of_nothing, const Prelude* prelude=NULL
):
    cdef View values
    cdef int64_t element
    cdef TensorBase result = _allocate(job, code, &values)
    if numel(&job.source):
        reduce_axes(&reducer, &job.source, job.axes, &values, NULL, prelude)
    else:
        convert(<char*>&element, code, <char*>&of_nothing, FLOAT64, 1)
        fill_elements(&values, <char*>&element)
    return result


cdef TensorBase _copy_single_elements(Reduction* job, int code):
    cdef View values
    cdef TensorBase result = _allocate(job, code, &values)
    copy_elements(&values, &job.source)
    return result


cdef TensorBase _run_as(Reduction* job, Reducer reducer, int code, double of_nothing):
    """As `_run`, on the source cast to `code`, for a reducer that leaves a single element as it is."""
    if job.length == 1:
        return _copy_single_elements(job, code)
    if not casts_on_the_way(job.source.code, code, reducer.input_code):
        held = Temporaries()
        move_to_copy(&job.source, code, held)
    return _run(job, reducer, code, of_nothing)


cdef inline int _widened(int code) noexcept:
    return code if is_float(code) else INT64


cdef inline int _term_code(int stored, int asked) noexcept:
    """What the loops of a sum read. Bytes need no widening first."""
    if asked == BOOL or is_float(asked):
        return asked
    return stored if stored == BOOL or stored == UINT8 else INT64


def sum(
    TensorBase input not None, dim=None, bint keepdim=False, *, dtype=None, out=None, axis=None,
    bint keepdims=False,
):
    """The sum over `dim`, or of all elements. Bools and integers add up as int64 by default."""
    cdef Reduction job
    cdef int code = code_of_result(dtype, out, _widened(input.code))
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    _read(&job, input, dim, keepdim)
    cdef int64_t repeats = _drop_repeats(&job) if code == accumulator_code(code) else 1
    total = _run_as(&job, sum_reducer(_term_code(job.source.code, code), job.length, 1), code, 0)
    return deliver(total if repeats == 1 else mul_(total, repeats), out)


cdef TensorBase _run_after(const Reduction* job, int operation, Reducer reducer, int code):
    """Reduces what an elementwise operation makes of floats, with no tensor between."""
    cdef Formula formula = Formula(
        operation, 1, reducer.input_code, [0, INFINITY, -INFINITY], [0, 0], False, [0, 0]
    )
    cdef Prelude prelude = Prelude(NULL, &formula)
    prelude.kernel = floating(formula.code) if operation == op.NAN_TO_NUM else arithmetic(formula.code)
    return _run(job, reducer, code, 0, &prelude)


def nansum(
    TensorBase input not None, dim=None, bint keepdim=False, *, dtype=None, out=None, axis=None,
    bint keepdims=False,
):
    """The sum, in which NaN counts as zero."""
    cdef Reduction job
    cdef int code = code_of_result(dtype, out, _widened(input.code)), computed = accumulator_code(code)
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    _read(&job, input, dim, keepdim)
    if is_float(code) and casts_on_the_way(job.source.code, code, computed):
        return deliver(_run_after(&job, op.NAN_TO_NUM, sum_reducer(computed, job.length, 1), code), out)
    return sum(nan_to_num(input, 0, INFINITY, -INFINITY), dim, keepdim, dtype=dtype_of(code), out=out)


def reduce_magnitudes(TensorBase input not None, double p, dim, bint keepdim=True):
    """For floats: the sum of the magnitudes to the power 1 or 2, or their extreme for an infinite `p`.

    It has at least float32's precision.
    """
    cdef Reduction job
    cdef int code = accumulator_code(input.code)
    _read(&job, input, dim, keepdim)
    if p == 1 or p == 2:
        return _run_after(&job, op.SQUARE if p == 2 else op.ABSOLUTE, sum_reducer(code, job.length, 1), code)
    _require_elements(&job, dim, p > 0)
    return _run_after(&job, op.ABSOLUTE, extreme_reducer(code, p > 0, False), code)


def mean(
    TensorBase input not None, dim=None, bint keepdim=False, *, dtype=None, out=None, axis=None,
    bint keepdims=False,
):
    """The mean over `dim`, or of all elements. Bools and integers need a floating-point `dtype`."""
    cdef Reduction job
    cdef int code = code_of_result(dtype, out, input.code)
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    _require_float(code, "mean", True)
    _read(&job, input, dim, keepdim)
    _drop_repeats(&job)
    return deliver(_run_as(&job, sum_reducer(code, job.length, job.length), code, NAN), out)


def prod(
    TensorBase input not None, dim=None, bint keepdim=False, *, dtype=None, out=None, axis=None,
    bint keepdims=False,
):
    """The product over `dim`, or of all elements. Bools and integers multiply as int64 by default."""
    cdef Reduction job
    cdef int code = code_of_result(dtype, out, _widened(input.code))
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    _read_with_one_dim(&job, input, dim, keepdim)
    return deliver(_run_as(&job, product_reducer(accumulator_code(code)), code, 1), out)


cdef int _require_float(int code, str operation, bint takes_dtype) except -1:
    if is_float(code):
        return 0
    way_out = "call " + cast_method("float", "float32") + " first"
    if takes_dtype:
        way_out = "give " + setting("dtype", dtype_of(FLOAT32))
    raise TypeError(function(operation) + f" needs a floating-point dtype, not {name_of(code)}; " + way_out)


cdef TensorBase _spread(TensorBase input, dim, bint unbiased, bint keepdim, correction, bint root):
    cdef Reduction job
    cdef Scalar given
    if type(dim) is bool:
        dim, unbiased = None, dim
    cdef double lost = unbiased
    if correction is not None:
        if not unbiased:
            raise TypeError("give unbiased or correction, not both")
        require_scalar(correction, &given, "correction")
        lost = as_double(&given)
    _read(&job, input, dim, keepdim)
    _require_float(job.source.code, "std" if root else "var", False)
    cdef double divisor = job.length - lost if job.length > lost else 0
    return _run(&job, variance_reducer(divisor, root), job.source.code, NAN)


def var(
    TensorBase input not None, dim=None, unbiased=True, keepdim=False, *, correction=None, out=None,
    axis=None, bint keepdims=False,
):
    """The variance over `dim`, or of all elements. It divides by the count less `correction` (or 1)."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return deliver(_spread(input, dim, unbiased, keepdim, correction, False), out)


def std(
    TensorBase input not None, dim=None, unbiased=True, keepdim=False, *, correction=None, out=None,
    axis=None, bint keepdims=False,
):
    """The standard deviation over `dim`, or of all elements: the square root of `var`."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return deliver(_spread(input, dim, unbiased, keepdim, correction, True), out)


def logsumexp(
    TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False
):
    """The logarithm of the sum of the exponentials over `dim`, without overflow."""
    cdef Reduction job
    dim, keepdim = required_dim(dim, axis), keepdim or keepdims
    _read(&job, input, dim, keepdim)
    cdef int code = job.source.code if is_float(job.source.code) else FLOAT32
    return deliver(_run(&job, logsumexp_reducer(accumulator_code(code)), code, -INFINITY), out)


def count_nonzero(TensorBase input not None, dim=None, *, axis=None):
    """How many elements are not zero, over `dim` or in all."""
    cdef Reduction job
    dim = dim_or_axis(dim, axis, None)
    _read(&job, input, dim, False)
    return _run(&job, sum_reducer(BOOL, job.length, 1), INT64, 0)


cdef TensorBase _truth(TensorBase input, dim, bint keepdim, bint highest):
    cdef Reduction job
    _read(&job, input, dim, keepdim, empty_means_all=False)
    _drop_repeats(&job)
    cdef Reducer reducer = truth_reducer(highest)
    if job.source.code == UINT8:  # the loops take any byte but zero for true
        reducer.input_code = reducer.values_code = UINT8
    return _run(&job, reducer, reducer.values_code, not highest)


def any(TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False):
    """Whether some element is not zero, over `dim` or in all. The result is bool, or uint8 for uint8."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return deliver(_truth(input, dim, keepdim, True), out)


def all(TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False):
    """Whether no element is zero, over `dim` or in all. The result is bool, or uint8 for uint8."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return deliver(_truth(input, dim, keepdim, False), out)


cdef int _require_elements(const Reduction* job, dim, bint highest) except -1:
    if job.length:
        return 0
    problem = f"no element is the {'highest' if highest else 'lowest'} in shape {shape_of(&job.source)}"
    if job.axes == ALL_AXES:
        raise ShapeError(f"{problem}; give a dim whose size is not zero")
    raise IndexError(f"{problem} over dim {dim}, which is empty")


cdef TensorBase _extreme(TensorBase input, dim, bint keepdim, bint highest):
    cdef Reduction job
    _read(&job, input, dim, keepdim)
    _require_elements(&job, dim, highest)
    _drop_repeats(&job)
    if job.source.code == BOOL:
        return _run(&job, truth_reducer(highest), BOOL, 0)
    return _run_as(&job, extreme_reducer(job.source.code, highest, False), job.source.code, 0)


def amax(
    TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False
):
    """The highest value over `dim`, or of all elements; NaN if there is one."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return deliver(_extreme(input, dim, keepdim, True), out)


def amin(
    TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False
):
    """The lowest value over `dim`, or of all elements; NaN if there is one."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return deliver(_extreme(input, dim, keepdim, False), out)


cdef bint _has_scattered_rows(const View* source) noexcept:
    cdef int last = source.rank - 1
    return (
        last > 0 and source.sizes[last] > 1 and source.sizes[last - 1] >= FEW_ROWS
        and source.strides[last - 1] != source.strides[last] * source.sizes[last]
        and numel(source) >= FEW_ELEMENTS
    )


cdef int _locate_by_rows(Reduction* job, bint highest, const View* index) except -1:
    """Find the row first, since the rows' extremes can be read in the order of memory. Changes the job."""
    cdef View bests
    cdef View* source = &job.source
    cdef int64_t* position = <int64_t*>index.data
    cdef int last = source.rank - 1, axis
    cdef Reducer locator = extreme_reducer(source.code, highest, True)
    _choose_axes(job, <int64_t>1 << last, False)
    cdef TensorBase of_rows = _run(job, extreme_reducer(source.code, highest, False), source.code, 0)
    read_view(of_rows, &bests)
    reduce_axes(&locator, &bests, ALL_AXES, NULL, index)
    cdef int64_t row = position[0], rest = row
    for axis in range(last - 1, -1, -1):
        source.data += rest % source.sizes[axis] * source.strides[axis] * itemsize(source.code)
        rest //= source.sizes[axis]
        source.sizes[axis] = 1
    reduce_axes(&locator, source, ALL_AXES, NULL, index)
    position[0] += row * source.sizes[last]
    return 0


cdef object _locate(TensorBase input, dim, bint keepdim, bint highest, bint with_values, out):
    cdef Reduction job
    cdef View values, indices
    cdef int64_t first = 0
    _read_with_one_dim(&job, input, dim, keepdim)
    _require_elements(&job, dim, highest)
    if job.source.code == BOOL and not with_values:
        name = function("argmax" if highest else "argmin")
        raise TypeError(name + " does not take bool; call " + cast_method("byte", "uint8") + " first")
    cdef Reducer reducer = extreme_reducer(job.source.code, highest, True)
    cdef TensorBase found = _allocate(&job, job.source.code, &values) if with_values else None
    cdef TensorBase positions = _allocate(&job, INT64, &indices)
    if dim is not None:
        _drop_repeats(&job)
    if job.length == 1 and not with_values:
        fill_elements(&indices, <char*>&first)
    elif dim is None and _has_scattered_rows(&job.source):
        _locate_by_rows(&job, highest, &indices)
    elif numel(&job.source):
        reduce_axes(&reducer, &job.source, job.axes, &values if with_values else NULL, &indices)
    return deliver_pair(found, positions, out) if with_values else deliver_indices(positions, out)


def argmax(
    TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False
):
    """The index of the first highest value along `dim`, or in the flattened tensor. NaN counts as highest."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return _locate(input, dim, keepdim, True, False, out)


def argmin(
    TensorBase input not None, dim=None, bint keepdim=False, *, out=None, axis=None, bint keepdims=False
):
    """The index of the first lowest value along `dim`, or in the flattened tensor. NaN counts as lowest."""
    dim, keepdim = dim_or_axis(dim, axis, None), keepdim or keepdims
    return _locate(input, dim, keepdim, False, False, out)


def _max_or_min(
    TensorBase input, bint highest, /, dim=None, keepdim=None, *, other=None, out=None, axis=None,
    keepdims=None,
):
    dim, keepdim = dim_or_axis(dim, axis, None), keepdims or keepdim
    if isinstance(dim, TensorBase) and other is None:
        dim, other = None, dim
    if dim is None and keepdim is not None:
        raise TypeError("keepdim needs a dim")
    if other is not None:
        if dim is not None:
            raise TypeError("give a dim or another tensor, not both")
        return (maximum if highest else minimum)(input, other, out=out)
    if dim is None:
        return deliver(_extreme(input, None, False, highest), out)
    return _locate(input, dim, keepdim, highest, True, out)


def max(TensorBase input not None, *args, **kwargs):
    """The highest of all elements; along `dim`, the values with their indices; with a tensor, `maximum`."""
    return _max_or_min(input, True, *args, **kwargs)


def min(TensorBase input not None, *args, **kwargs):
    """The lowest of all elements; along `dim`, the values with their indices; with a tensor, `minimum`."""
    return _max_or_min(input, False, *args, **kwargs)
