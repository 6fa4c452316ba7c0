cimport cython
from libc.stdint cimport int64_t

from ctensor._runtime.layout cimport View
from ctensor._runtime.sharing cimport FREE_THREADED, begin_reading, load_int, was_disturbed
from ctensor._runtime.storage cimport Storage

cdef enum:
    INLINE_DIMS = 5


@cython.no_gc
cdef class TensorBase:
    cdef Storage storage
    cdef char* data
    cdef int code
    cdef int rank
    cdef int64_t* sizes
    cdef int64_t* strides
    cdef int64_t inline_dims[2 * INLINE_DIMS]
    cdef bint wants_grad
    cdef unsigned layout_changes  # a sequence lock over all the fields above
    cdef object __weakref__


cdef TensorBase tensor_on(Storage storage, const View* view)
cdef TensorBase allocate(View* view, bint zeroed=*)
cdef TensorBase allocate_like(View* view, const View* model)
cdef int change_layout(TensorBase tensor, const View* view) except -1
cdef int writable_view(TensorBase tensor, View* view) except -1
cdef int check_writable(TensorBase tensor, const View* part) except -1
cdef int output_view(TensorBase out, View* view) except -1
cdef TensorBase require_tensor(object value, str what)
cdef TensorBase with_options(TensorBase tensor, object device, bint requires_grad)


cdef inline void _copy_fields(TensorBase tensor, View* view) noexcept nogil:
    cdef int axis, rank = load_int(&tensor.rank)  # first: there is room for a rank before it is set
    view.data, view.code, view.rank = tensor.data, tensor.code, rank
    for axis in range(rank):
        view.sizes[axis], view.strides[axis] = tensor.sizes[axis], tensor.strides[axis]


cdef inline void read_view_without_gil(TensorBase tensor, View* view) noexcept nogil:
    cdef unsigned at_start
    while True:
        at_start = begin_reading(&tensor.layout_changes)
        _copy_fields(tensor, view)
        if not was_disturbed(&tensor.layout_changes, at_start):
            return


cdef inline void read_view(TensorBase tensor, View* view) noexcept:
    """A copy of the fields as they were at one moment. Its memory lives as long as the tensor."""
    if FREE_THREADED:
        read_view_without_gil(tensor, view)
    else:
        _copy_fields(tensor, view)


cdef inline TensorBase view_of(TensorBase base, const View* view):
    return tensor_on(base.storage, view)
