from libc.stdint cimport int64_t, uint8_t


cdef object new_vector(int64_t count, int code, bint zeroed=*)
cdef int64_t measure_segments(
    int64_t[::1] starts, int64_t[::1] lengths, const int64_t[::1] begins, const int64_t[::1] ends,
    int64_t size, int64_t* total,
) noexcept nogil
cdef int copy_segments(
    uint8_t[::1] target, const int64_t[::1] target_starts, const uint8_t[::1] source,
    const int64_t[::1] source_starts, const int64_t[::1] lengths, int64_t item_bytes,
) except -1
cdef int number_segments(
    int64_t[::1] target, const int64_t[::1] starts, const int64_t[::1] lengths, bint by_segment
) except -1
