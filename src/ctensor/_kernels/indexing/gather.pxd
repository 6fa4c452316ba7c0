from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport Block

# How an int64 index becomes an offset: it must lie in [0, size), or count from the end if it `wraps`.
cdef struct Lookup:
    int64_t size
    int64_t step  # in bytes
    bint wraps
    bint failed
    int code  # of the elements

cdef enum:
    AHEAD = 24  # rows whose cache misses overlap
    LONG_RUN = 16  # elements that are worth a call of `move_block`
    CACHED_ROW = 128 * 1024  # bytes: a band of such rows stays in the second-level cache


cdef void gather_block(const Block* block, void* lookup) noexcept nogil
cdef void add_offsets(char** data, int64_t count, void* lookup) noexcept nogil
