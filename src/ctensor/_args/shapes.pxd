# What the shape operations share. Inline only: there is no module to import.

from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.layout cimport View, listed, numel


cdef inline object spread_or_listed(object first, tuple rest):
    """The numbers of `f(2, 3)` or `f((2, 3))`."""
    return first if type(first) is tuple and not rest else listed((first,) + rest, None)


cdef inline object as_sequence(object numbers):
    """One number or a sequence of them, as a sequence."""
    return listed((numbers,), None)


cdef inline void narrow_axis(View* view, int axis, int64_t start, int64_t length) noexcept nogil:
    """Keep a range that lies within the axis. An empty view stays where it is, inside its storage."""
    view.sizes[axis] = length
    if numel(view):
        view.data += start * view.strides[axis] * itemsize(view.code)
