from libc.stdint cimport int64_t

from ctensor._kernels.reductions.reducer cimport Reducer


cdef Reducer sum_reducer(int code, int64_t length, double divisor) except *
