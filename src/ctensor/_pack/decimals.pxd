from libc.stdint cimport int64_t

from ctensor._runtime.tensor cimport TensorBase

# Arrow's decimals: integers of `width` bytes, each to be divided by 10 ** `scale`.
cdef struct Decimals:
    const char* data
    int64_t width
    int scale


cdef TensorBase read_decimals(
    Decimals column, const int64_t[::1] positions, TensorBase missing, int code, object place
)
