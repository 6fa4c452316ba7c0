from cpython.buffer cimport Py_buffer

from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef bint is_ndarray(object value) except -1
cdef bint peek_ndarray(object array, View* view) noexcept
cdef TensorBase borrow(View* view, bint readonly, object owner)
cdef TensorBase import_buffer(object source, bint may_copy)
cdef int export_buffer(TensorBase tensor, Py_buffer* buffer, int flags) except -1
