from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport Kernel
from ctensor._runtime.layout cimport View


cdef void map_elements(
    Kernel kernel, void* context, View** views, const int* codes, int count, int64_t extra_work,
    Kernel for_one_value=*,
) noexcept
cdef bint all_elements(
    Kernel kernel, void* context, View** inputs, const int* codes, int count, int64_t extra_work
) noexcept
