from libc.stdint cimport int64_t

# Evenly spaced numbers: whole ones from `first`, or reals from `start`.
cdef struct Ramp:
    char* data
    int code
    int64_t count
    bint whole
    int64_t first
    int64_t increment
    double start
    double step
    bint from_both_ends  # the upper half counts down from `end`, which is then hit exactly
    double end


cdef void write_ramp(int64_t begin, int64_t end, void* ramp) noexcept nogil
