from libc.stdint cimport int64_t, uint64_t

cdef enum:
    MOST_SELECTED = 1024
    SHORT_LANE = 32
    LONGEST_LANE_BITS = 32

# Lanes of `length` elements of an `ordered_t` that follow each other. Each gives its first `kept` in order.
cdef struct Ordering:
    const char* source
    int code  # from `sort_code`
    int64_t length
    int64_t kept
    bint descending
    uint64_t* words  # `length` a lane; may be `indices` if all are kept, but not for a radix sort
    char* values  # may be NULL
    int64_t* indices
    # Less the lowest, each key is `key_bits` bits above `idle_bits` zeros. `measure_keys` narrows these.
    uint64_t lowest_key
    int idle_bits
    int key_bits

cdef int sort_code(int code) except -1
cdef void measure_keys(int64_t begin, int64_t end, void* ordering) noexcept nogil
cdef bint suits_radix_sort(const Ordering* job) noexcept nogil
cdef void radix_sort_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil
cdef void select_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil
cdef void pack_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil
cdef void rank_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil
cdef void unpack_lanes(int64_t begin, int64_t end, void* ordering) noexcept nogil
