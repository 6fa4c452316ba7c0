from libc.stdint cimport int64_t


cdef int repeat_items(
    char* target, const char* source, int64_t rows, const int64_t[::1] ends, int64_t item_bytes
) except -1
