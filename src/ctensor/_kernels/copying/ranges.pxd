from libc.stdint cimport int64_t


cdef bint can_misfit(int target_code, int source_code) noexcept nogil
cdef int64_t first_misfit(int target_code, const char* source, int source_code, int64_t count) noexcept nogil
cdef int64_t convert_checked(
    char* target, int target_code, const char* source, int source_code, int64_t count
) noexcept nogil
