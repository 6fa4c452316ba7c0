from libc.stdint cimport int64_t

cdef enum Reduction:
    SUM
    MEAN
    HIGHEST
    LOWEST


cdef int reduce_segments(
    object results, object items, int code, const int64_t[::1] starts, const int64_t[::1] lengths,
    Reduction reduction,
) except -1
