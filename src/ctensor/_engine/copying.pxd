from ctensor._engine.scalars cimport Scalar
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase


cdef void copy_elements(View* target, View* source) noexcept
cdef void fill_elements(View* target, const char* element) noexcept
cdef int fill_scalar(View* target, const Scalar* value) except -1
cdef TensorBase move_to_copy(View* view, int code)
cdef TensorBase copy_like(const View* view, int code)
cdef TensorBase contiguous_as(TensorBase tensor, int code, View* view)
cdef TensorBase set_aside(View* source, const View* target)
cdef int assign_view(View* target, View* source) except -1
cdef TensorBase deliver(TensorBase result, object out)
