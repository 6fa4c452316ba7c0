"""The same elements in the same order, under another shape."""

from libc.stdint cimport int64_t, uintptr_t

from ctensor._args.shapes cimport spread_or_listed
from ctensor._engine.copying cimport contiguous_copy
from ctensor._runtime.dtypes cimport code_of, name_of
from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.layout cimport (
    View, as_axis, axis_set, checked_numel, copy_layout, insert_axis, is_contiguous, numel, read_sizes,
    remove_axis, same_sizes, set_contiguous_strides, shape_of,
)
from ctensor._runtime.tensor cimport TensorBase, change_layout, read_view, view_of

from ctensor._runtime.dtypes import is_dtype
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, parameter

cdef object ABSENT = object()


cdef int _resolve_sizes(View* wanted, int64_t count) except -1:
    """Replace a size of -1, and check that the shape holds `count` elements."""
    cdef int axis, unknown = -1
    for axis in range(wanted.rank):
        if wanted.sizes[axis] == -1:
            if unknown >= 0:
                raise ShapeError(f"only one size can be -1, and shape {shape_of(wanted)} has more")
            unknown = axis
    if unknown >= 0:
        wanted.sizes[unknown] = 1
    cdef int64_t known = checked_numel(wanted)
    if unknown < 0:
        if known == count:
            return 0
    elif known and count % known == 0:
        wanted.sizes[unknown] = count // known
        return 0
    else:
        wanted.sizes[unknown] = -1
        if count == 0:
            raise ShapeError(f"the -1 in shape {shape_of(wanted)} could be any size: there are no elements")
    raise ShapeError(f"shape {shape_of(wanted)} does not fit {count} elements")


cdef bint _find_strides(View* wanted, const View* source) noexcept:
    """Whether strides exist that show the source under the wanted sizes.

    Each wanted axis must lie within one run of source axes that step evenly through memory.
    """
    cdef int axis, source_axis = source.rank - 1
    cdef int64_t stride = 1, left = 1
    if is_contiguous(source):
        set_contiguous_strides(wanted)
        return True
    for axis in range(wanted.rank - 1, -1, -1):
        while left % wanted.sizes[axis]:
            if source.sizes[source_axis] > 1:
                if left == 1:
                    stride = source.strides[source_axis]
                elif source.strides[source_axis] != stride * left:
                    return False
                left *= source.sizes[source_axis]
            source_axis -= 1
        wanted.strides[axis] = stride
        stride *= wanted.sizes[axis]
        left //= wanted.sizes[axis]
    return True


cdef TensorBase _with_sizes(TensorBase input, View* source, View* wanted, bint may_copy):
    wanted.data, wanted.code = source.data, source.code
    _resolve_sizes(wanted, numel(source))
    if same_sizes(wanted, source):
        return view_of(input, source)
    if _find_strides(wanted, source):
        return view_of(input, wanted)
    if not may_copy:
        strides = tuple([source.strides[axis] for axis in range(source.rank)])
        raise ShapeError(
            f"shape {shape_of(source)} with strides {strides} has no view of shape {shape_of(wanted)}; "
            + "use " + function("reshape") + ", which copies where it must"
        )
    cdef TensorBase copy = contiguous_copy(source, source.code)
    wanted.data = copy.data
    set_contiguous_strides(wanted)
    change_layout(copy, wanted)
    return copy


cdef TensorBase _reshaped(TensorBase input, object sizes, bint may_copy):
    cdef View source, wanted
    read_sizes(sizes, &wanted)
    read_view(input, &source)
    return _with_sizes(input, &source, &wanted, may_copy)


cdef TensorBase _shaped_like(TensorBase input, TensorBase other, bint may_copy):
    cdef View source, wanted
    read_view(other, &wanted)
    read_view(input, &source)
    return _with_sizes(input, &source, &wanted, may_copy)


cdef TensorBase _reinterpreted(TensorBase input, int code):
    cdef View source
    read_view(input, &source)
    cdef int axis, last = source.rank - 1, old = itemsize(source.code), new = itemsize(code)
    cdef bint aligned = (<uintptr_t>source.data | <uintptr_t>input.storage.data) % new == 0
    if old != new:
        refusal = f"cannot view {name_of(source.code)} of shape {shape_of(&source)} as {name_of(code)}"
        if last < 0 or (source.strides[last] != 1 and source.sizes[last] > 1):
            raise ShapeError(f"{refusal}: that needs a last axis with stride 1")
        if source.sizes[last] * old % new:
            raise ShapeError(f"{refusal}: the size of the last axis is no multiple of {new // old}")
        source.sizes[last], source.strides[last] = source.sizes[last] * old // new, 1
        for axis in range(last):
            aligned &= source.strides[axis] * old % new == 0
            source.strides[axis] = source.strides[axis] * old // new
        if not aligned:
            raise ShapeError(
                f"{refusal}: its rows do not start at multiples of {new} bytes; " + function("clone") + " it"
            )
    source.code = code
    checked_numel(&source)
    return view_of(input, &source)


def view(TensorBase input not None, size=(), *rest, dtype=ABSENT):
    """Gives a view with another shape, in which one size may be -1, or of the same bytes as another dtype."""
    if dtype is ABSENT and (type(size) is int or type(size) is tuple or not is_dtype(size)):
        return _reshaped(input, spread_or_listed(size, rest), False)
    if rest or (dtype is not ABSENT and size != ()):
        raise TypeError("view() takes a shape or a dtype, not both")
    return _reinterpreted(input, code_of(size if dtype is ABSENT else dtype, input.code))


def view_as(TensorBase input not None, TensorBase other not None):
    """Gives a view with the shape of `other`."""
    return _shaped_like(input, other, False)


def reshape(TensorBase input not None, shape=(), *rest):
    """Gives a view or a copy with another shape, in which one size may be -1."""
    return _reshaped(input, spread_or_listed(shape, rest), True)


def reshape_as(TensorBase input not None, TensorBase other not None):
    """Gives a view or a copy with the shape of `other`."""
    return _shaped_like(input, other, True)


def flatten(TensorBase input not None, start_dim=0, end_dim=-1):
    """Gives a view or a copy with the axes from `start_dim` to `end_dim` merged into one."""
    cdef View source, wanted
    read_view(input, &source)
    cdef int first = as_axis(start_dim, source.rank), last = as_axis(end_dim, source.rank), axis
    if first > last:
        raise ShapeError(
            parameter("start_dim") + f" {start_dim} comes after " + parameter("end_dim") + f" {end_dim}"
        )
    if first == last and source.rank:
        return input
    copy_layout(&wanted, &source)
    if source.rank == 0:
        insert_axis(&wanted, 0, 1, 1)
    for axis in range(last, first, -1):
        wanted.sizes[first] *= wanted.sizes[axis]
        remove_axis(&wanted, axis)
    return _with_sizes(input, &source, &wanted, True)


def unflatten(TensorBase input not None, dim, sizes):
    """Gives a view with axis `dim` split into `sizes`, of which one may be -1."""
    cdef View source, parts
    read_sizes(sizes, &parts)
    read_view(input, &source)
    cdef int axis = as_axis(dim, source.rank), part
    if source.rank == 0 or parts.rank == 0:
        raise ShapeError(function("unflatten") + " needs a tensor with an axis, and at least one size")
    parts.code = source.code
    _resolve_sizes(&parts, source.sizes[axis])
    cdef int64_t stride = source.strides[axis]
    remove_axis(&source, axis)
    for part in range(parts.rank - 1, -1, -1):
        insert_axis(&source, axis, parts.sizes[part], stride)
        stride *= max(parts.sizes[part], 1)
    checked_numel(&source)
    return view_of(input, &source)


def ravel(TensorBase input not None):
    """Gives a view or a copy of all elements, contiguous and on one axis."""
    cdef View source
    read_view(input, &source)
    if not is_contiguous(&source):
        input = contiguous_copy(&source, source.code)
        source.data = input.data
    source.sizes[0], source.strides[0], source.rank = numel(&source), 1, 1
    return view_of(input, &source)


cdef int _squeeze(TensorBase input, object dim, tuple rest, View* result) except -1:
    cdef int axis
    read_view(input, result)
    cdef int64_t chosen = -1 if dim is None else axis_set((dim,) + rest if rest else dim, result.rank)
    for axis in range(result.rank - 1, -1, -1):
        if chosen >> axis & 1 and result.sizes[axis] == 1:
            remove_axis(result, axis)
    return 0


def squeeze(TensorBase input not None, dim=None, *rest):
    """Gives a view without the axes of size 1: all of them, or those among `dim`."""
    cdef View result
    _squeeze(input, dim, rest, &result)
    return view_of(input, &result)


def squeeze_(TensorBase input not None, dim=None, *rest):
    """Drops the axes of size 1: all of them, or those among `dim`."""
    cdef View result
    _squeeze(input, dim, rest, &result)
    change_layout(input, &result)
    return input


cdef int _unsqueeze(TensorBase input, object dim, View* result) except -1:
    read_view(input, result)
    cdef int axis = as_axis(dim, result.rank + 1)
    cdef int64_t stride = result.sizes[axis] * result.strides[axis] if axis < result.rank else 1
    return insert_axis(result, axis, 1, stride)


def unsqueeze(TensorBase input not None, dim):
    """Gives a view with an axis of size 1 inserted at `dim`."""
    cdef View result
    _unsqueeze(input, dim, &result)
    return view_of(input, &result)


def unsqueeze_(TensorBase input not None, dim):
    """Inserts an axis of size 1 at `dim`."""
    cdef View result
    _unsqueeze(input, dim, &result)
    change_layout(input, &result)
    return input
