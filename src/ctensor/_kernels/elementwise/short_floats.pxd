from ctensor._runtime.elements cimport Kernel


cdef Kernel short_float_kernel(int operation, int code) noexcept nogil
