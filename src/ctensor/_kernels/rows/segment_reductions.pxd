from libc.stdint cimport int64_t

from ctensor._kernels.reductions.reducer cimport LanesLoop, Reducer
from ctensor._kernels.rows.segments cimport Bounds

# One row of results for each segment of a contiguous matrix, which has the dtype that the reducer reads.
cdef struct Reduction:
    Reducer reducer
    const char* items
    int64_t item_count
    int64_t width
    char* results
    int code  # of the results
    bint is_sum
    bint gives_extras  # and not the reducer's values
    bint divides  # by the length less `correction`; the reducer's values are then doubles
    double correction
    bint takes_root
    int64_t of_nothing  # its first bytes are the result for an empty segment
    const Bounds* bounds

# Two contiguous matrices of one shape and dtype, whose segments lie end to end.
cdef struct Scan:
    LanesLoop loop
    char* target
    const char* source
    int code
    int64_t item_count
    int64_t width
    const Bounds* bounds


cdef void reduce_segments(const Reduction* job) noexcept
cdef void scan_segments(const Scan* job, int work) noexcept
