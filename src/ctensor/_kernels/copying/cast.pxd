from libc.stdint cimport int64_t


cdef void convert(
    char* target, int target_code, const char* source, int source_code, int64_t count
) noexcept nogil
