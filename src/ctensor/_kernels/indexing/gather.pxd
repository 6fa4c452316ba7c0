from libc.stdint cimport int64_t, uint64_t

from ctensor._runtime.elements cimport Block


cdef extern from * nogil:
    """
    #define CT_READ_ONCE(address) __atomic_load_n(address, __ATOMIC_RELAXED)
    #define CT_RARELY(condition) __builtin_expect(condition, 0)
    #define CT_PREFETCH_AT(base, offset) __builtin_prefetch((const char *)((uintptr_t)(base) + (offset)))
    """
    int64_t read_once "CT_READ_ONCE"(const int64_t* address)
    bint rarely "CT_RARELY"(bint condition)
    void prefetch_at "CT_PREFETCH_AT"(const void* base, int64_t offset)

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
cdef void check_block(const Block* block, void* lookup) noexcept nogil
cdef void add_offsets(char** data, int64_t count, void* lookup) noexcept nogil


cdef inline bint look_up(const int64_t* index, int64_t size, bint wraps, int64_t* position) noexcept nogil:
    """Whether an index is in range. It is read once, as another thread may change it."""
    position[0] = read_once(index)
    if rarely(<uint64_t>position[0] >= <uint64_t>size):
        position[0] += size
        return wraps and <uint64_t>position[0] < <uint64_t>size
    return True


cdef inline void prefetch_row(const char* first, int64_t offset, int64_t nbytes) noexcept nogil:
    """Even a short row may span two lines."""
    prefetch_at(first, offset)
    prefetch_at(first, offset + min(nbytes, 128) - 1)
