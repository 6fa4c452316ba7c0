from libc.stdint cimport int64_t, uint64_t

from ctensor._kernels.rows.segments cimport Bounds

cdef enum:
    LONGEST_ON_STACK = 1024

# Segments of one vector, end to end. Segment `i` gives its first `places[i + 1] - places[i]` in order.
cdef struct Sorting:
    const char* source
    int code
    bint descending
    const int64_t* places
    char* values  # may be NULL
    int64_t* indices
    uint64_t* scratch  # two words for each item, unless no segment is longer than LONGEST_ON_STACK
    const Bounds* bounds


cdef void sort_segments(const Sorting* job) noexcept
