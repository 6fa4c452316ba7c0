from libc.stdint cimport int64_t, uint32_t, uint64_t

# NumPy's public `bitgen_t`.
cdef struct Bits:
    void* state
    uint64_t (*next_uint64)(void* state) noexcept nogil
    uint32_t (*next_uint32)(void* state) noexcept nogil
    double (*next_double)(void* state) noexcept nogil
    uint64_t (*next_raw)(void* state) noexcept nogil

# What to draw, and where to put it. Integers are from `low` up to but without `low + span`.
cdef struct Draw:
    Bits* bits
    char* target
    int code
    int64_t low
    uint64_t span


# Each is a Task that must run as one piece, from 0.
cdef void draw_uniform(int64_t begin, int64_t end, void* draw) noexcept nogil
cdef void draw_normal(int64_t begin, int64_t end, void* draw) noexcept nogil
cdef void draw_integers(int64_t begin, int64_t end, void* draw) noexcept nogil
cdef void draw_permutation(int64_t begin, int64_t end, void* draw) noexcept nogil
