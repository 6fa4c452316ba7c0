from libc.stdint cimport int64_t


cdef void floating(char** data, int64_t count, void* formula) noexcept nogil
