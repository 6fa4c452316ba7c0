# Tensors of one axis, to be taken as typed memoryviews, which then own them. Inline only: there is no module.

from libc.stdint cimport int64_t

from ctensor._runtime.layout cimport View, numel
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view, view_of


cdef inline TensorBase new_vector(int64_t length, int code):
    cdef View view
    view.code, view.rank, view.sizes[0] = code, 1, length
    return allocate(&view)


cdef inline TensorBase as_vector(TensorBase tensor):
    """For a contiguous tensor that no other thread has."""
    cdef View view
    read_view(tensor, &view)
    view.sizes[0], view.strides[0], view.rank = numel(&view), 1, 1
    return view_of(tensor, &view)
