from libc.stdint cimport int64_t


cdef int64_t fit_rows(
    const int64_t[::1] lengths, const int64_t[::1] order, int64_t capacity, int64_t[::1] bins,
    int64_t[::1] places, int64_t[::1] used,
) except -1
