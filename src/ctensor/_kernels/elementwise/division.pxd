from libc.stdint cimport int64_t


cdef void division(char** data, int64_t count, void* formula) noexcept nogil
