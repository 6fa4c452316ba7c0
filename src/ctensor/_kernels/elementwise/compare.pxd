from libc.stdint cimport int64_t


cdef void comparison(char** data, int64_t count, void* formula) noexcept nogil
cdef void logic(char** data, int64_t count, void* formula) noexcept nogil
cdef void bitwise(char** data, int64_t count, void* formula) noexcept nogil
