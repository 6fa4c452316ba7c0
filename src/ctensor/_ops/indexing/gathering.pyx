"""Operations that read or write through an index tensor."""

from libc.stdint cimport INT64_MAX, int64_t

from ctensor._engine.copying cimport Temporaries, contiguous_as, contiguous_copy, copy_like, deliver
from ctensor._engine.scalars cimport Scalar, as_double, require_scalar, store_scalar
from ctensor._engine.selection cimport (
    Plan, Selection, read_selection, select_along, select_by_plan, select_flat, write_selection,
)
from ctensor._kernels.indexing.scatter cimport ADD, MAXIMUM, MINIMUM, MULTIPLY, REPLACE
from ctensor._pack.sources cimport to_tensor
from ctensor._runtime.dtypes cimport dtype_of, name_of
from ctensor._runtime.elements cimport (
    BOOL, FLOAT32, FLOAT64, INT64, NO_CODE, is_float, is_integer, is_short_float, is_signed,
)
from ctensor._runtime.layout cimport (
    View, as_axis, as_integer, broadcast_sizes, checked_numel, copy_layout, expand_to, insert_axis, numel,
    same_sizes, set_contiguous_strides, shape_of,
)
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, require_tensor, view_of, writable_view

from ctensor._args.choices import check_choice
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, function_name, parameter, setting

cdef dict REDUCTIONS = {"sum": ADD, "prod": MULTIPLY, "mean": ADD, "amax": MAXIMUM, "amin": MINIMUM}


cdef TensorBase _as_index(object given):
    cdef TensorBase index = to_tensor(given, NO_CODE)
    if is_integer(index.code):
        return index
    if index.numel():
        raise TypeError(f"an index must hold integers, not {name_of(index.code)}")
    return to_tensor(index, INT64)


cdef int _read_index(object given, View* view, Temporaries held) except -1:
    cdef TensorBase index = _as_index(given)
    read_view(index, view)
    return held.keep(index)


cdef int _read_source(TensorBase source, View* view, int code) except -1:
    read_view(source, view)
    if view.code != code:
        raise TypeError(f"the source is {name_of(view.code)}, but the tensor is {name_of(code)}")
    return 0


cdef int _read_value(object value, View* view, int64_t* element, int code) except -1:
    cdef Scalar number
    require_scalar(value, &number, "value")
    view.data, view.code, view.rank = <char*>element, code, 0
    return store_scalar(&number, view.data, code)


cdef inline int _at_least_one_axis(View* view) except -1:
    return insert_axis(view, 0, 1, 1) if view.rank == 0 else 0


cdef TensorBase _copy(TensorBase input):
    cdef View view
    read_view(input, &view)
    return copy_like(&view, view.code)


cdef TensorBase _reshaped(TensorBase contiguous, const View* shape):
    cdef View view
    copy_layout(&view, shape)
    view.data, view.code = contiguous.data, contiguous.code
    set_contiguous_strides(&view)
    return view_of(contiguous, &view)


cdef int _select_slices(
    Selection* selection, const View* tensor, object dim, object given, bint wraps, Temporaries held
) except -1:
    """Whole slices along one axis, by an index of rank 0 or 1."""
    cdef Plan plan
    cdef View view
    cdef TensorBase index = _as_index(given)
    read_view(index, &view)
    if view.rank > 1:
        raise IndexError(f"the index must have at most one axis, but it has shape {shape_of(&view)}")
    _at_least_one_axis(&view)
    copy_layout(&plan.view, tensor)
    plan.count = 1
    plan.axes[0] = plan.named_axes[0] = as_axis(dim, tensor.rank)
    _at_least_one_axis(&plan.view)
    return select_by_plan(selection, &plan, [view_of(index, &view)], wraps, held)


def index_select(TensorBase input not None, dim, index, *, out=None):
    """The slices at `index` along `dim`."""
    cdef Selection selection
    cdef View view
    read_view(input, &view)
    cdef Temporaries held = Temporaries()
    _select_slices(&selection, &view, dim, index, False, held)
    if view.rank == 0 and numel(&selection.base) != 1:
        raise ShapeError(f"a tensor of rank 0 takes one index, not {numel(&selection.base)}")
    cdef TensorBase result = read_selection(&selection)
    return deliver(result if view.rank else _reshaped(result, &view), out)


cdef TensorBase _write_slices(TensorBase input, object dim, object index, TensorBase source, int combine):
    cdef Selection selection
    cdef View target, values
    writable_view(input, &target)
    _read_source(source, &values, target.code)
    cdef Temporaries held = Temporaries()
    _select_slices(&selection, &target, dim, index, False, held)
    _at_least_one_axis(&values)
    if not same_sizes(&values, &selection.base):
        raise ShapeError(
            f"the index selects shape {shape_of(&selection.base)}, but source has {shape_of(&values)}"
        )
    write_selection(&selection, &target, &values, combine)
    return input


def index_copy_(TensorBase input not None, dim, index, TensorBase source not None):
    """Write the slices of `source` at `index` along `dim`."""
    return _write_slices(input, dim, index, source, REPLACE)


def index_copy(TensorBase input not None, dim, index, TensorBase source not None, *, out=None):
    """A copy with the slices of `source` at `index` along `dim`."""
    return deliver(index_copy_(_copy(input), dim, index, source), out)


cdef TensorBase _scaled(TensorBase source, object alpha):
    """`alpha` must fit the dtype. For unsigned integers, a negative one subtracts its magnitude."""
    cdef Scalar factor
    require_scalar(alpha, &factor, "alpha")
    if is_integer(source.code) and not is_signed(source.code) and as_double(&factor) < 0:
        return -_scaled(source, -alpha)
    return source * source.new_full((), alpha)


def index_add_(TensorBase input not None, dim, index, TensorBase source not None, *, alpha=1):
    """Add `alpha` times the slices of `source` at `index` along `dim`."""
    if alpha != 1:
        source = _scaled(source, alpha)
    return _write_slices(input, dim, index, source, ADD)


def index_add(TensorBase input not None, dim, index, TensorBase source not None, *, alpha=1, out=None):
    """A copy with `alpha` times the slices of `source` added at `index` along `dim`."""
    return deliver(index_add_(_copy(input), dim, index, source, alpha=alpha), out)


def index_fill_(TensorBase input not None, dim, index, value):
    """Fill the slices at `index` along `dim`."""
    cdef Selection selection
    cdef View target, values
    cdef int64_t element
    writable_view(input, &target)
    _read_value(value, &values, &element, target.code)
    cdef Temporaries held = Temporaries()
    _select_slices(&selection, &target, dim, index, True, held)
    write_selection(&selection, &target, &values, REPLACE)
    return input


def index_fill(TensorBase input not None, dim, index, value):
    """A copy with the slices at `index` along `dim` filled."""
    return index_fill_(_copy(input), dim, index, value)


cdef int _check_covers(const View* index, const View* tensor, int but_axis, str what) except -1:
    cdef int axis
    cdef bint covers = index.rank == tensor.rank
    for axis in range(index.rank if covers else 0):
        covers &= axis == but_axis or index.sizes[axis] <= tensor.sizes[axis]
    if not covers:
        raise ShapeError(
            f"an index of shape {shape_of(index)} does not fit {what} of shape {shape_of(tensor)}: "
            "it needs the same rank, and must be no larger"
            + ("" if but_axis < 0 else f" except on axis {but_axis}")
        )
    return 0


cdef TensorBase _gather(View* source, int axis, View* index, bint wraps):
    cdef Selection selection
    cdef View shape
    copy_layout(&shape, index)
    shape.code = source.code
    if numel(index) == 0:
        return allocate(&shape)
    _at_least_one_axis(source)
    _at_least_one_axis(index)
    _check_covers(index, source, axis, "a tensor")
    select_along(&selection, source, axis, index, wraps)
    cdef TensorBase result = read_selection(&selection)
    return result if shape.rank else _reshaped(result, &shape)


def gather(TensorBase input not None, dim, index, *, out=None):
    """The elements whose position along `dim` is in `index`; the other coordinates are those in `index`."""
    cdef View source, index_view
    cdef Temporaries held = Temporaries()
    _read_index(index, &index_view, held)
    read_view(input, &source)
    return deliver(_gather(&source, as_axis(dim, source.rank), &index_view, False), out)


def pick(TensorBase input not None, index, dim):
    """A gather along `dim`, which is kept. An `index` of lower rank gets trailing axes of size 1."""
    cdef View source, index_view
    cdef Temporaries held = Temporaries()
    _read_index(index, &index_view, held)
    read_view(input, &source)
    while index_view.rank < source.rank:
        insert_axis(&index_view, index_view.rank, 1, 0)
    return _gather(&source, as_axis(dim, source.rank), &index_view, True)


def take(TensorBase input not None, index, *, out=None):
    """The elements at row-major positions, in the shape of `index`."""
    cdef Selection selection
    cdef View source, index_view
    cdef Temporaries held = Temporaries()
    _read_index(index, &index_view, held)
    read_view(input, &source)
    select_flat(&selection, &source, &index_view, held)
    return deliver(read_selection(&selection), out)


def take_along_dim(TensorBase input not None, indices, dim=None, *, out=None):
    """A gather along `dim` in which the other axes broadcast. Without `dim`, both are flattened."""
    cdef View source, index, shape
    indices = _as_index(indices)
    read_view(indices, &index)
    if dim is None:
        shape.rank, shape.sizes[0] = 1, numel(&index)
        return deliver(_reshaped(take(input, view_of(indices, &index)), &shape), out)
    read_view(input, &source)
    if source.rank != index.rank:
        raise ShapeError(f"indices of shape {shape_of(&index)} need the rank of shape {shape_of(&source)}")
    cdef int axis = as_axis(dim, source.rank)
    if source.rank:
        copy_layout(&shape, &source)
        shape.sizes[axis] = index.sizes[axis]
        broadcast_sizes(&shape, &index)
        checked_numel(&shape)
        expand_to(&index, &shape)
        shape.sizes[axis] = source.sizes[axis]
        expand_to(&source, &shape)
    return deliver(_gather(&source, axis, &index, True), out)


cdef TensorBase _scatter(TensorBase input, dim, index, source, int combine, bint is_new):
    cdef Selection selection
    cdef View target, index_view, values
    cdef int64_t element
    cdef int each
    cdef Temporaries held = Temporaries()
    _read_index(index, &index_view, held)
    writable_view(input, &target)
    cdef int axis = as_axis(dim, target.rank)
    if isinstance(source, TensorBase):
        _read_source(source, &values, target.code)
    else:
        _read_value(source, &values, &element, target.code)
    if numel(&index_view) == 0:
        return input
    _at_least_one_axis(&target)
    _at_least_one_axis(&index_view)
    _check_covers(&index_view, &target, axis, "a tensor")
    if isinstance(source, TensorBase):
        _at_least_one_axis(&values)
        _check_covers(&index_view, &values, -1, "a source")
        for each in range(values.rank):
            values.sizes[each] = index_view.sizes[each]
    select_along(&selection, &target, axis, &index_view, False)
    write_selection(&selection, &target, &values, combine, is_new)
    return input


cdef TensorBase _scatter_either(TensorBase input, dim, index, src, value, reduce, bint is_new):
    if (src is None) == (value is None):
        raise TypeError(function_name("scatter") + " takes either src or value")
    if reduce is not None:
        check_choice(reduce, "reduce", ("add", "multiply", None))
    combine = REPLACE if reduce is None else ADD if reduce == "add" else MULTIPLY
    return _scatter(input, dim, index, value if src is None else src, combine, is_new)


def scatter_(TensorBase input not None, dim, index, src=None, *, value=None, reduce=None):
    """The inverse of `gather`: write `src`, a tensor or a number, at `index` along `dim`."""
    return _scatter_either(input, dim, index, src, value, reduce, False)


def scatter(TensorBase input not None, dim, index, src=None, *, value=None, reduce=None, out=None):
    """A copy with `src`, a tensor or a number, written at `index` along `dim`."""
    return deliver(_scatter_either(_copy(input), dim, index, src, value, reduce, True), out)


def scatter_add_(TensorBase input not None, dim, index, TensorBase src not None):
    """Add `src` at `index` along `dim`."""
    return _scatter(input, dim, index, src, ADD, False)


def scatter_add(TensorBase input not None, dim, index, TensorBase src not None, *, out=None):
    """A copy with `src` added at `index` along `dim`."""
    return deliver(_scatter(_copy(input), dim, index, src, ADD, True), out)


cdef TensorBase _reduce_into(TensorBase target, dim, index, TensorBase src, str reduce, bint include_self):
    cdef int combine = REDUCTIONS[reduce]
    if not include_self:  # an extreme may start from any of its values
        start = src if combine in (MAXIMUM, MINIMUM) else combine == MULTIPLY
        _scatter(target, dim, index, start, REPLACE, True)
    _scatter(target, dim, index, src, combine, True)
    if reduce == "mean":
        counts = target.new_full(target.shape, include_self, dtype=dtype_of(INT64))
        _scatter(counts, dim, index, 1, ADD, True)
        target.div_(counts.clamp_(1), rounding_mode=None if is_float(target.code) else "floor")
    return target


def scatter_reduce(
    TensorBase input not None, dim, index, TensorBase src not None, reduce, *, bint include_self=True,
    out=None,
):
    """A copy with `src` reduced into it at `index` along `dim`. Old values take part if `include_self`."""
    cdef View view, values
    read_view(input, &view)
    _read_source(src, &values, view.code)
    check_choice(reduce, "reduce", REDUCTIONS)
    if reduce == "mean" and view.code == BOOL:
        raise TypeError(setting("reduce", "mean") + " needs numbers, not bool")
    cdef int code = FLOAT32 if is_short_float(view.code) else view.code
    result = _reduce_into(copy_like(&view, code), dim, index, to_tensor(src, code), reduce, include_self)
    return deliver(to_tensor(result, view.code), out)


def scatter_reduce_(
    TensorBase input not None, dim, index, TensorBase src not None, reduce, *, bint include_self=True
):
    """Reduce `src` into the tensor at `index` along `dim`. The old values take part if `include_self`."""
    if include_self and reduce in ("sum", "prod", "amax", "amin") and not is_short_float(input.code):
        return _scatter(input, dim, index, src, REDUCTIONS[reduce], False)
    return scatter_reduce(input, dim, index, src, reduce, include_self=include_self, out=input)


def put_(TensorBase input not None, index, TensorBase source not None, bint accumulate=False):
    """Write, or with `accumulate` add, the elements of `source` at row-major positions."""
    cdef Selection selection
    cdef View target, index_view, values
    cdef Temporaries held = Temporaries()
    _read_index(index, &index_view, held)
    writable_view(input, &target)
    _read_source(source, &values, target.code)
    if numel(&values) != numel(&index_view):
        raise IndexError(f"the index has {numel(&index_view)} elements, but source has {numel(&values)}")
    if not same_sizes(&values, &index_view):
        source = _reshaped(contiguous_as(view_of(source, &values), values.code), &index_view)
        read_view(source, &values)
    select_flat(&selection, &target, &index_view, held)
    write_selection(&selection, &target, &values, ADD if accumulate else REPLACE)
    return input


def put(TensorBase input not None, index, TensorBase source not None, bint accumulate=False):
    """A copy with the elements of `source` written, or with `accumulate` added, at row-major positions."""
    return put_(_copy(input), index, source, accumulate)


def one_hot(TensorBase tensor not None, num_classes=-1):
    """int64 rows of zeros with a one at each class. By default the largest class is the last."""
    cdef View classes, shape
    cdef int64_t count = as_integer(num_classes, "num_classes")
    read_view(tensor, &classes)
    if not is_integer(classes.code):
        raise TypeError(f"classes must be integers, not {name_of(classes.code)}")
    if count < 1 and numel(&classes) == 0:
        raise ShapeError(
            "an empty tensor does not tell the number of classes; pass " + parameter("num_classes")
        )
    if count == -1:
        count = max(to_tensor(tensor, INT64).max().item() + 1, 0)
    insert_axis(&classes, classes.rank, 1, 0)
    copy_layout(&shape, &classes)
    shape.code, shape.sizes[shape.rank - 1] = INT64, count
    return _scatter(allocate(&shape, True), -1, view_of(tensor, &classes), 1, REPLACE, True)


def bincount(TensorBase input not None, weights=None, minlength=0):
    """How often each integer from 0 on occurs, or the sum of its `weights`, in at least `minlength` bins."""
    cdef Selection selection
    cdef View index, values, bins
    cdef int64_t one = 1
    read_view(input, &index)
    bins.code, bins.rank, bins.sizes[0] = INT64, 1, as_integer(minlength, "minlength")
    values.data, values.code, values.rank = <char*>&one, INT64, 0
    if index.rank != 1:
        raise ShapeError(function("bincount") + f" needs one axis, not shape {shape_of(&index)}")
    if bins.sizes[0] < 0:
        raise ValueError(f"minlength cannot be negative, and is {minlength}")
    if weights is not None:
        read_view(require_tensor(weights, "weights"), &values)
        if not same_sizes(&values, &index):
            raise ShapeError(f"weights has shape {shape_of(&values)}, and input {shape_of(&index)}")
        bins.code = FLOAT64
    if numel(&index):
        if not is_integer(index.code):
            raise TypeError(function("bincount") + f" counts integers, not {name_of(index.code)}")
        bins.sizes[0] = max(bins.sizes[0], min(input.amax().item() + 1, INT64_MAX))
    cdef int code = FLOAT32 if values.code == FLOAT32 else bins.code
    cdef TensorBase sums = allocate(&bins, True)
    select_along(&selection, &bins, 0, &index, False)
    try:
        write_selection(&selection, &bins, &values, ADD, True)
    except IndexError:
        place = input.argmin().item()
        raise ValueError(
            function("bincount") + f" counts from 0, but input[{place}] is {input[place].item()}"
        ) from None
    return sums if code == bins.code else contiguous_copy(&bins, code)
