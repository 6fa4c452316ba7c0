from libc.stdint cimport int64_t

from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase square_mask(
    TensorBase positions, int64_t rows, int64_t length, bint causal, int code, object inside, object outside
)
