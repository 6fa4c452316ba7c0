from cpython.buffer cimport PyBUF_WRITE, Py_buffer
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport int64_t

from ctensor._exchange.ndarray cimport Row
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef bint is_ndarray(object value) except -1
cdef bint peek_ndarray(object array, View* view) noexcept
cdef TensorBase borrow(View* view, bint readonly, object owner)
cdef TensorBase import_buffer(object source, bint may_copy)
cdef bint hold_row(object source, Py_buffer* buffer, Row* row) except -1
cdef int export_buffer(TensorBase tensor, Py_buffer* buffer, int flags) except -1


cdef inline object bytes_at(const void* data, int64_t count):
    """For a typed memoryview on memory that the caller keeps alive."""
    return PyMemoryView_FromMemory(<char*>data, count, PyBUF_WRITE)
