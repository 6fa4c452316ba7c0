from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport BlockLoop

# One point of `length` coordinates against `count` others. Those are a contiguous matrix with a row for each
# coordinate, whose width is `padded`.
cdef struct Distances:
    int code
    int64_t length
    int64_t count
    double p


cdef BlockLoop distances_loop(int code) except NULL


cdef inline int64_t padded(int64_t count) noexcept nogil:
    """To whole vectors."""
    return (count + 7) // 8 * 8
