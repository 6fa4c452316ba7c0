from ctensor._kernels.reductions.reducer cimport Reducer


cdef Reducer variance_reducer(double divisor, bint root) noexcept nogil
