from libc.stdint cimport int64_t


cdef int64_t fit_rows(
    const int64_t* lengths, const int64_t* order, int64_t count, int64_t capacity, int64_t* bins,
    int64_t* places, int64_t* used,
) except -1
