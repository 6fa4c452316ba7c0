"""Random tensors."""

from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint64_t

from ctensor._args.shapes cimport spread_or_listed
from ctensor._engine.copying cimport contiguous_as, contiguous_copy, deliver
from ctensor._engine.scalars cimport integer_limits
from ctensor._kernels.creation.random cimport Draw, draw_integers, draw_normal, draw_permutation, draw_uniform
from ctensor._ops.creation._generator cimport default_generator, run_draw, stream_of
from ctensor._runtime.dtypes cimport code_of, name_of, promote
from ctensor._runtime.elements cimport BOOL, FLOAT32, FLOAT64, INT64, is_float, traits_of
from ctensor._runtime.layout cimport View, as_integer, numel, read_sizes
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, require_tensor, with_options
from ctensor._runtime.threads cimport Task

from ctensor._exchange.buffers import to_numpy
from ctensor._ops.shapes.views import broadcast_tensors
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function_name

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


cdef int _require_float(str name, int code) except -1:
    if not is_float(code):
        raise TypeError(function_name(name) + f" needs a floating-point dtype, not {name_of(code)}")
    return 0


cdef TensorBase _random_floats(View* view, bint normal, object generator):
    _require_float("randn" if normal else "rand", view.code)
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
        highest = <uint64_t>1 << traits_of(code).digits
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


cdef TensorBase _standard(str name, object size, int code, bint normal, object generator):
    """Numbers to be scaled and rounded to `code` once: float32 for 16-bit floats."""
    _require_float(name, code)
    return _floats_of_size(tuple(size), (), promote(code, FLOAT32), normal, generator)


cdef bint _everywhere(object truths) except -1:
    return truths.all() if isinstance(truths, TensorBase) else truths


cdef TensorBase _normal(object mean, object std, object size, int code, object generator):
    if not _everywhere(std >= 0):
        raise ShapeError("std must be at least 0")
    return contiguous_as(_standard("normal", size, code, True, generator).mul_(std).add_(mean), code)


def normal(mean, std=1.0, size=None, *, generator=None, dtype=None, device=None, out=None):
    """Normally distributed random numbers. Tensors for `mean` and `std` broadcast; numbers need `size`."""
    cdef int code = FLOAT32
    tensors = [each for each in (mean, std) if isinstance(each, TensorBase)]
    if bool(tensors) == (size is not None):
        raise TypeError("give either a size, or a tensor for mean or std")
    if tensors:
        size, code = broadcast_tensors(*tensors)[0].shape, (<TensorBase>tensors[0]).code
    cdef TensorBase result = _normal(mean, std, size, _code(dtype, out, code), generator)
    return deliver(with_options(result, device, False), out)


def normal_(TensorBase input not None, double mean=0.0, double std=1.0, *, generator=None):
    """Fills the tensor with random numbers from a normal distribution."""
    return deliver(_normal(mean, std, input.shape, input.code, generator), input)


def uniform_(TensorBase input not None, double from_=0.0, double to=1.0, *, generator=None):
    """Fills the tensor with random numbers, uniform between two bounds, without the upper one."""
    if not (from_ <= to and isfinite(to - from_)):
        raise ShapeError(f"cannot draw uniformly from {from_} up to {to}")
    drawn = _standard("uniform_", input.shape, input.code, False, generator)
    low, high, width = input.new_full((), from_), input.new_full((), to), drawn.new_full((), to - from_)
    drawn = contiguous_as(drawn.mul_(width).add_(from_), input.code)
    return deliver(drawn.where(drawn < high, low), input)  # rounding may have reached the upper bound


cdef TensorBase _trials(TensorBase input, object p, object generator):
    if not (_everywhere(p >= 0) and _everywhere(p <= 1)):
        raise ShapeError("a probability must be from 0 to 1")
    cdef int code = (<TensorBase>p).code if isinstance(p, TensorBase) else FLOAT64
    return contiguous_as(_standard("bernoulli", input.shape, code, False, generator) < p, input.code)


def bernoulli(TensorBase input not None, p=None, *, generator=None, out=None):
    """Random ones and zeros. The probability of a one is `p`, or else the element of `input`."""
    return deliver(_trials(input, input if p is None else float(p), generator), out)


def bernoulli_(TensorBase input not None, p=0.5, *, generator=None):
    """Fills the tensor with random ones and zeros. The probability of a one is `p`, which broadcasts."""
    return input.copy_(_trials(input, p, generator))
