"""Random tensors."""

from libc.stdint cimport int64_t, uint64_t

from ctensor._args.shapes cimport spread_or_listed
from ctensor._engine.copying cimport contiguous_copy, deliver
from ctensor._engine.scalars cimport integer_limits
from ctensor._kernels.random cimport (
    Draw, draw_integers, draw_normal, draw_permutation, draw_uniform, significant_bits,
)
from ctensor._ops._generator cimport default_generator, run_draw, stream_of
from ctensor._runtime.dtypes cimport code_of, name_of
from ctensor._runtime.elements cimport BOOL, FLOAT32, FLOAT64, INT64, is_float
from ctensor._runtime.layout cimport View, as_integer, numel, read_sizes
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, require_tensor, with_options
from ctensor._runtime.threads cimport Task

from ctensor._exchange.buffers import to_numpy
from ctensor._runtime.errors import ShapeError

cdef object ABSENT = object()


def manual_seed(seed):
    """Restarts the default generator from a seed, and returns it."""
    return default_generator().manual_seed(seed)


cdef TensorBase _drawn(View* view, Task task, object generator, int64_t low=0, uint64_t span=0):
    stream = stream_of(generator)
    cdef TensorBase result = allocate(view)
    cdef Draw draw = Draw(NULL, view.data, view.code, low, span)
    run_draw(stream, task, &draw, numel(view))
    return result


cdef TensorBase _random_floats(View* view, bint normal, object generator):
    if not is_float(view.code):
        raise TypeError(
            f"{'randn' if normal else 'rand'} needs a floating-point dtype, not {name_of(view.code)}"
        )
    if not normal:
        return _drawn(view, draw_uniform, generator)
    if view.code != FLOAT64:
        return _drawn(view, draw_normal, generator)
    cdef TensorBase result = allocate(view)
    stream_of(generator).standard_normal(out=to_numpy(result))
    return result


cdef int _code(object dtype, object out, int default) except -1:
    return code_of(dtype, default if out is None else require_tensor(out, "out").code)


cdef TensorBase _floats_of_size(object size, tuple rest, int code, bint normal, object generator):
    cdef View view
    if size is ABSENT:
        raise TypeError("give the sizes, or () for a tensor of rank 0")
    read_sizes(spread_or_listed(size, rest), &view)
    view.code = code
    return _random_floats(&view, normal, generator)


cdef TensorBase _floats_like(TensorBase input, object dtype, bint normal, object generator):
    cdef View view
    read_view(input, &view)
    view.code = code_of(dtype, view.code)
    return _random_floats(&view, normal, generator)


def rand(size=ABSENT, *rest, generator=None, dtype=None, device=None, bint requires_grad=False, out=None):
    """Random numbers, uniform from 0 up to but without 1."""
    cdef TensorBase result = _floats_of_size(size, rest, _code(dtype, out, FLOAT32), False, generator)
    return deliver(with_options(result, device, requires_grad), out)


def randn(size=ABSENT, *rest, generator=None, dtype=None, device=None, bint requires_grad=False, out=None):
    """Random numbers from the standard normal distribution."""
    cdef TensorBase result = _floats_of_size(size, rest, _code(dtype, out, FLOAT32), True, generator)
    return deliver(with_options(result, device, requires_grad), out)


def rand_like(
    TensorBase input not None, *, generator=None, dtype=None, device=None, bint requires_grad=False
):
    """As `rand`, in the input's shape and dtype."""
    return with_options(_floats_like(input, dtype, False, generator), device, requires_grad)


def randn_like(
    TensorBase input not None, *, generator=None, dtype=None, device=None, bint requires_grad=False
):
    """As `randn`, in the input's shape and dtype."""
    return with_options(_floats_like(input, dtype, True, generator), device, requires_grad)


cdef int _check_exact(int64_t first, int64_t last, int code) except -1:
    """The dtype must hold each integer from `first` to `last`."""
    cdef int64_t lowest = 0
    cdef uint64_t highest = 1
    if is_float(code):
        highest = <uint64_t>1 << significant_bits(code)
        lowest = -<int64_t>highest
    elif code != BOOL:
        integer_limits(code, &lowest, &highest)
    if first < lowest or (last > 0 and <uint64_t>last > highest):
        raise ShapeError(f"{name_of(code)} does not hold all integers from {first} to {last}")
    return 0


def randint(
    *arguments, generator=None, dtype=None, device=None, bint requires_grad=False, out=None, **named
):
    """Random integers from `low`, or 0, up to but without `high`."""
    cdef View view
    cdef tuple names = ("low", "high", "size") if len(arguments) + len(named) > 2 else ("high", "size")
    if len(arguments) > 3 or named.keys() != set(names[len(arguments):]):
        raise TypeError("randint() takes (high, size) or (low, high, size)")
    named.update(zip(names, arguments))
    high, size = named["high"], named["size"]
    cdef int64_t first = as_integer(named.get("low", 0), "low"), end = as_integer(high, "high")
    if first >= end:
        raise ShapeError(f"low must be less than high, but they are {first} and {end}")
    read_sizes(size, &view)
    view.code = _code(dtype, out, INT64)
    _check_exact(first, end - 1, view.code)
    cdef TensorBase result = _drawn(&view, draw_integers, generator, first, <uint64_t>end - <uint64_t>first)
    return deliver(with_options(result, device, requires_grad), out)


def randperm(n, *, generator=None, dtype=None, device=None, bint requires_grad=False, out=None):
    """The integers from 0 up to but without `n`, in random order."""
    cdef View view
    cdef int code = _code(dtype, out, INT64)
    view.code, view.rank, view.sizes[0] = INT64, 1, as_integer(n, "n")
    _check_exact(0, max(view.sizes[0], 1) - 1, code)
    cdef TensorBase result = _drawn(&view, draw_permutation, generator)
    if code != INT64:
        result = contiguous_copy(&view, code)
    return deliver(with_options(result, device, requires_grad), out)
