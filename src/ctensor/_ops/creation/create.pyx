"""New tensors: constant, counted and shaped like another."""

from cpython.long cimport PyLong_AsUnsignedLongLongMask
from libc.math cimport ceil, isfinite
from libc.stdint cimport int64_t

from ctensor._engine.copying cimport deliver, fill_elements, fill_scalar
from ctensor._engine.scalars cimport Scalar, python_number, require_scalar, store_scalar
from ctensor._kernels.creation.arange cimport Ramp, write_ramp
from ctensor._pack.sources cimport copy_of
from ctensor._runtime.dtypes cimport code_of
from ctensor._runtime.elements cimport BOOL, FLOAT32, INT64, UINT8, is_float, itemsize
from ctensor._runtime.layout cimport View, as_integer, listed, read_sizes
from ctensor._runtime.tensor cimport (
    TensorBase, allocate, allocate_like, read_view, require_tensor, with_options,
)
from ctensor._runtime.threads cimport run_task

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function_name, literal, parameter


cdef int _code(object dtype, object out, int default) except -1:
    return code_of(dtype, default if out is None else require_tensor(out, "out").code)


cdef TensorBase _filled(View* view, object value, const View* model):
    """`value` is None to leave the elements unset."""
    cdef Scalar number
    cdef int64_t element = 0
    if value is not None:
        require_scalar(value, &number, "fill_value")
        if view.code == UINT8 and number.code == INT64 and -256 < number.value.integer < 0:
            number.value.integer += 256  # PyTorch's way to write 255 as -1
        store_scalar(&number, <char*>&element, view.code)
    if model == NULL and value is not None and element == 0:
        return allocate(view, True)
    cdef TensorBase result = allocate(view) if model == NULL else allocate_like(view, model)
    if value is not None:
        fill_elements(view, <char*>&element)
    return result


cdef TensorBase _new(
    object sizes, object value, int code, object device, bint requires_grad, object out=None
):
    cdef View view
    read_sizes(sizes, &view)
    view.code = code
    return deliver(with_options(_filled(&view, value, NULL), device, requires_grad), out)


cdef object _sizes(tuple arguments, object size):
    if not arguments and size is None:
        raise TypeError("give the sizes, or () for a tensor of rank 0")
    return listed(arguments, size)


cdef TensorBase _like(TensorBase input, object value, object dtype, object device, bint requires_grad):
    cdef View view, model
    read_view(input, &view)
    read_view(input, &model)
    view.code = code_of(dtype, view.code)
    return with_options(_filled(&view, value, &model), device, requires_grad)


cdef object _given(object fill_value):
    if fill_value is None:
        raise TypeError(parameter("fill_value") + " must be a number, not " + literal(None))
    return fill_value


def empty(*sizes, size=None, dtype=None, device=None, bint requires_grad=False, out=None):
    """A tensor whose elements are not set."""
    return _new(_sizes(sizes, size), None, _code(dtype, out, FLOAT32), device, requires_grad, out)


def zeros(*sizes, size=None, dtype=None, device=None, bint requires_grad=False, out=None):
    """A tensor of zeros."""
    return _new(_sizes(sizes, size), 0, _code(dtype, out, FLOAT32), device, requires_grad, out)


def ones(*sizes, size=None, dtype=None, device=None, bint requires_grad=False, out=None):
    """A tensor of ones."""
    return _new(_sizes(sizes, size), 1, _code(dtype, out, FLOAT32), device, requires_grad, out)


def full(size, fill_value, *, dtype=None, device=None, bint requires_grad=False, out=None):
    """A tensor with one value throughout; bool, int64 or float32 as that value is."""
    cdef Scalar number
    require_scalar(fill_value, &number, "fill_value")
    cdef int default = FLOAT32 if is_float(number.own_code) else BOOL if number.code == BOOL else INT64
    return _new(size, fill_value, _code(dtype, out, default), device, requires_grad, out)


def empty_like(TensorBase input not None, *, dtype=None, device=None, bint requires_grad=False):
    """A tensor of the input's shape and dtype whose elements are not set."""
    return _like(input, None, dtype, device, requires_grad)


def zeros_like(TensorBase input not None, *, dtype=None, device=None, bint requires_grad=False):
    """Zeros in the input's shape and dtype."""
    return _like(input, 0, dtype, device, requires_grad)


def ones_like(TensorBase input not None, *, dtype=None, device=None, bint requires_grad=False):
    """Ones in the input's shape and dtype."""
    return _like(input, 1, dtype, device, requires_grad)


def full_like(TensorBase input not None, fill_value, *, dtype=None, device=None, bint requires_grad=False):
    """One value in the input's shape and dtype."""
    return _like(input, _given(fill_value), dtype, device, requires_grad)


def new_empty(
    TensorBase input not None, *sizes, size=None, dtype=None, device=None, bint requires_grad=False
):
    """A tensor of this tensor's dtype whose elements are not set."""
    return _new(_sizes(sizes, size), None, code_of(dtype, input.code), device, requires_grad)


def new_zeros(
    TensorBase input not None, *sizes, size=None, dtype=None, device=None, bint requires_grad=False
):
    """Zeros of this tensor's dtype."""
    return _new(_sizes(sizes, size), 0, code_of(dtype, input.code), device, requires_grad)


def new_ones(TensorBase input not None, *sizes, size=None, dtype=None, device=None, bint requires_grad=False):
    """Ones of this tensor's dtype."""
    return _new(_sizes(sizes, size), 1, code_of(dtype, input.code), device, requires_grad)


def new_full(
    TensorBase input not None, size, fill_value, *, dtype=None, device=None, bint requires_grad=False
):
    """One value throughout, of this tensor's dtype."""
    return _new(size, _given(fill_value), code_of(dtype, input.code), device, requires_grad)


def new_tensor(TensorBase input not None, data, *, dtype=None, device=None, bint requires_grad=False):
    """A copy of `data`, of this tensor's dtype."""
    return with_options(copy_of(data, code_of(dtype, input.code)), device, requires_grad)


def eye(n, m=None, *, dtype=None, device=None, bint requires_grad=False, out=None):
    """An `n` by `m` matrix with ones on its diagonal and zeros elsewhere."""
    cdef View diagonal
    cdef Scalar one
    cdef TensorBase result = _new(
        (n, n if m is None else m), 0, _code(dtype, out, FLOAT32), device, requires_grad
    )
    read_view(result, &diagonal)
    diagonal.rank, diagonal.sizes[0] = 1, min(result.sizes[0], result.sizes[1])
    diagonal.strides[0] += 1
    require_scalar(1, &one, "one")
    fill_scalar(&diagonal, &one)
    return deliver(result, out)


cdef TensorBase _ramp(Ramp* ramp, object count, int code, object device, bint requires_grad, object out):
    cdef TensorBase result = _new((count,), None, code, device, requires_grad)
    ramp.data, ramp.code, ramp.count = result.data, code, result.sizes[0]
    run_task(write_ramp, ramp, ramp.count, itemsize(code) + 4)
    return deliver(result, out)


cdef object _plain(object value, str what):
    cdef Scalar number
    require_scalar(value, &number, what)
    if number.huge:
        raise OverflowError(f"{what} is an integer that overflows 64 bits")
    return python_number(<char*>&number.value, number.code)


def arange(start=None, end=None, step=1, *, dtype=None, device=None, bint requires_grad=False, out=None):
    """The numbers from `start` up to but without `end`, `step` apart. One argument is the end."""
    cdef Ramp ramp
    if end is None:
        start, end = 0, start
    start = _plain(0 if start is None else start, "start")
    end, step = _plain(end, "end"), _plain(step, "step")
    cdef bint whole = not (isinstance(start, float) or isinstance(end, float) or isinstance(step, float))
    cdef int code = _code(dtype, out, INT64 if whole else FLOAT32)
    if code == BOOL:
        raise TypeError(function_name("arange") + " cannot count in bool")
    if code == INT64 and not whole and isfinite(start) and isfinite(end) and isfinite(step):
        start, end, step, whole = int(start), int(end), int(step), True
    cdef bint arrives = (step > 0 and end >= start) or (step < 0 and end <= start)
    if not (arrives and isfinite(start) and isfinite(end)):
        raise ShapeError(function_name("arange") + f" cannot go from {start} to {end} in steps of {step}")
    if whole:
        count = -((start - end) // step)
    else:
        count = min(ceil((<double>end - <double>start) / <double>step), 2.0**64)
    ramp.whole, ramp.from_both_ends = not is_float(code), False
    if ramp.whole:
        ramp.first = <int64_t>PyLong_AsUnsignedLongLongMask(int(start))
        ramp.increment = <int64_t>PyLong_AsUnsignedLongLongMask(int(step))
    else:
        ramp.start, ramp.step = start, step
    return _ramp(&ramp, int(count), code, device, requires_grad, out)


def linspace(start, end, steps, *, dtype=None, device=None, bint requires_grad=False, out=None):
    """`steps` evenly spaced numbers from `start` to `end`, both included."""
    cdef Ramp ramp
    cdef int64_t count = as_integer(steps, "steps")
    cdef int code = _code(dtype, out, FLOAT32)
    if count < 0:
        raise ShapeError(f"steps must not be negative, but it is {count}")
    if code == BOOL and count > 1:
        raise TypeError(function_name("linspace") + " cannot count in bool")
    start, end = _plain(start, "start"), _plain(end, "end")
    ramp.start, ramp.end = (start, end) if is_float(code) or count < 2 else (int(start), int(end))
    ramp.step = (ramp.end - ramp.start) / (count - 1) if count > 1 else 0
    ramp.whole, ramp.from_both_ends = False, count > 1
    return _ramp(&ramp, count, code, device, requires_grad, out)
