cimport cython

from ctensor._engine.scalars cimport Scalar
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


# A View keeps no memory alive. So a function that points one at new memory takes the caller's Temporaries,
# and returns nothing that could be dropped.
@cython.final
@cython.no_gc
cdef class Temporaries:
    cdef object first
    cdef list others

    cdef int keep(self, object owner) except -1


cdef void copy_elements(View* target, View* source) noexcept
cdef void fill_elements(View* target, const char* element) noexcept
cdef int fill_scalar(View* target, const Scalar* value) except -1
cdef TensorBase contiguous_copy(const View* view, int code)
cdef TensorBase copy_like(const View* view, int code)
cdef TensorBase contiguous_as(TensorBase tensor, int code)
cdef int move_to_copy(View* view, int code, Temporaries held) except -1
cdef int make_contiguous(View* view, int code, Temporaries held) except -1
cdef int set_aside(View* source, const View* target, Temporaries held) except -1
cdef int assign_view(View* target, View* source) except -1
cdef TensorBase deliver(TensorBase result, object out)
