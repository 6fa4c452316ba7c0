"""Sizes and strides: reading them from arguments, broadcasting them, and finding overlap."""

from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.sequence cimport PySequence_Check
from libc.stdint cimport uintptr_t
from libc.stdlib cimport llabs

from ctensor._runtime.elements cimport itemsize, multiply_overflows

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import parameter, type_of


cdef int64_t as_integer(object value, str what) except? -1:
    if type(value) is not int:
        if not PyIndex_Check(value) or type(value) is bool:
            raise TypeError(parameter(what) + " must be an integer, not " + type_of(value))
        value = PyNumber_Index(value)
    try:
        return value
    except OverflowError:
        raise ShapeError(parameter(what) + " overflows 64 bits") from None


cdef int as_axis(object dim, int rank) except -1:
    """A `dim` argument, counted from the front. As in PyTorch, rank 0 takes 0 and -1."""
    cdef int64_t axis = as_integer(dim, "dim"), bound = max(rank, 1)
    if not -bound <= axis < bound:
        raise IndexError(f"dim {axis} is out of range: it must be from {-bound} to {bound - 1}")
    return axis + bound if axis < 0 else axis


cdef int64_t axis_set(object dims, int rank) except -1:
    """One `dim` or a sequence of them, as a bit for each axis."""
    cdef int64_t chosen = 0
    cdef int axis
    for dim in dims if isinstance(dims, (tuple, list, range)) else (dims,):
        axis = as_axis(dim, rank)
        if chosen >> axis & 1:
            raise ShapeError(f"dim {axis} is named twice in {dims}")
        chosen |= <int64_t>1 << axis
    return chosen


cdef object listed(tuple arguments, object by_keyword):
    """The numbers of `f(2, 3)`, `f((2, 3))` or `f(size=(2, 3))`."""
    if by_keyword is not None:
        if arguments:
            raise TypeError("give the sizes by position or by keyword, not both")
        arguments = (by_keyword,)
    if len(arguments) == 1 and PySequence_Check(arguments[0]) and getattr(arguments[0], "ndim", 1) != 0:
        return arguments[0]
    return arguments


cdef int _too_many_axes(int64_t rank) except -1:
    raise ShapeError(f"a tensor has at most {<int>MAX_DIMS} axes, and this one would have {rank}")


cdef int read_sizes(object sizes, View* view) except -1:
    """Set rank and sizes from a sequence of integers. Their signs are the caller's to check."""
    cdef int axis
    if not PySequence_Check(sizes):
        raise TypeError("a shape must be a sequence of integers, not " + type_of(sizes))
    cdef Py_ssize_t rank = len(sizes)
    if rank > MAX_DIMS:
        _too_many_axes(rank)
    view.rank = rank
    for axis in range(rank):
        view.sizes[axis] = as_integer(sizes[axis], "a size")
    return 0


cdef tuple shape_of(const View* view):
    return tuple([view.sizes[axis] for axis in range(view.rank)])


cdef int64_t checked_numel(const View* view) except -1:
    """The element count. Empty shapes are checked too, as their strides could overflow."""
    cdef int64_t nbytes = itemsize(view.code)
    cdef int axis
    for axis in range(view.rank):
        if view.sizes[axis] < 0:
            raise ShapeError(f"shape {shape_of(view)} has a negative size")
        if multiply_overflows(nbytes, max(view.sizes[axis], 1), &nbytes):
            raise ShapeError(f"the size of shape {shape_of(view)} overflows 64 bits")
    return numel(view)


cdef int insert_axis(View* view, int axis, int64_t size, int64_t stride) except -1:
    cdef int later
    if view.rank == MAX_DIMS:
        _too_many_axes(MAX_DIMS + 1)
    for later in range(view.rank, axis, -1):
        view.sizes[later], view.strides[later] = view.sizes[later - 1], view.strides[later - 1]
    view.sizes[axis], view.strides[axis] = size, stride
    view.rank += 1
    return 0


cdef void _order_by_stride(const View* view, int* order) noexcept nogil:
    """The axes, fastest first. One that does not move (size 1, stride 0) keeps its place."""
    cdef int placed, other, position
    for placed in range(view.rank):
        order[placed] = view.rank - 1 - placed
        position = placed
        for other in range(placed - 1, -1, -1):
            if not (_moves(view, order[position]) and _moves(view, order[other])):
                continue
            if llabs(view.strides[order[other]]) <= llabs(view.strides[order[position]]):
                break
            order[other], order[position] = order[position], order[other]
            position = other


cdef inline bint _moves(const View* view, int axis) noexcept nogil:
    return view.sizes[axis] > 1 and view.strides[axis] != 0


cdef void set_strides_like(View* view, const View* model) noexcept nogil:
    """Dense strides in the axis order of `model`, which has the same rank."""
    cdef int order[MAX_DIMS]
    cdef int position
    cdef int64_t stride = 1
    _order_by_stride(model, order)
    for position in range(view.rank):
        view.strides[order[position]] = stride
        stride *= max(view.sizes[order[position]], 1)


cdef int broadcast_sizes(View* result, const View* other) except -1:
    """Grow the sizes of `result` to the shape that both broadcast to."""
    cdef int back
    cdef int64_t mine, theirs
    for back in range(1, min(result.rank, other.rank) + 1):
        mine, theirs = result.sizes[result.rank - back], other.sizes[other.rank - back]
        if mine != theirs and mine != 1 and theirs != 1:
            raise ShapeError(
                f"shapes {shape_of(result)} and {shape_of(other)} do not broadcast: "
                f"axis {-back} has sizes {mine} and {theirs}"
            )
    while result.rank < other.rank:
        insert_axis(result, 0, 1, 0)
    for back in range(1, other.rank + 1):
        if result.sizes[result.rank - back] == 1:
            result.sizes[result.rank - back] = other.sizes[other.rank - back]
    return 0


cdef int expand_to(View* view, const View* target) except -1:
    """Give `view` the sizes of `target`, with stride 0 where it repeats."""
    cdef int added = target.rank - view.rank, axis
    cdef bint fits = added >= 0
    for axis in range(view.rank if fits else 0):
        fits &= view.sizes[axis] == 1 or view.sizes[axis] == target.sizes[axis + added]
    if not fits:
        raise ShapeError(f"shape {shape_of(view)} does not broadcast to shape {shape_of(target)}")
    for axis in range(target.rank - 1, -1, -1):
        if axis >= added and view.sizes[axis - added] == target.sizes[axis]:
            view.strides[axis] = view.strides[axis - added]
        else:
            view.strides[axis] = 0
        view.sizes[axis] = target.sizes[axis]
    view.rank = target.rank
    return 0


cdef void byte_span(const View* view, int64_t* low, int64_t* high) noexcept nogil:
    """The bytes that the view reaches lie in [data + low, data + high)."""
    cdef int64_t reach
    cdef int axis
    low[0], high[0] = 0, itemsize(view.code)
    for axis in range(view.rank):
        if view.sizes[axis] == 0:
            low[0] = high[0] = 0
            return
        reach = (view.sizes[axis] - 1) * view.strides[axis] * itemsize(view.code)
        (low if reach < 0 else high)[0] += reach


cdef bint may_overlap(const View* first, const View* second) noexcept nogil:
    cdef int64_t first_low, first_high, second_low, second_high
    cdef int64_t distance = <uintptr_t>second.data - <uintptr_t>first.data
    byte_span(first, &first_low, &first_high)
    byte_span(second, &second_low, &second_high)
    return max(first_low, distance + second_low) < min(first_high, distance + second_high)


cdef bint may_overlap_itself(const View* view) noexcept nogil:
    """Whether two positions may be one element, as after `unfold`."""
    cdef int order[MAX_DIMS]
    cdef int position, axis
    cdef int64_t reach = 0
    _order_by_stride(view, order)
    for position in range(view.rank):
        axis = order[position]
        if view.sizes[axis] > 1:
            if llabs(view.strides[axis]) <= reach:
                return True
            reach += (view.sizes[axis] - 1) * llabs(view.strides[axis])
    return False
