from ctensor._kernels.reductions.reducer cimport Reducer


cdef Reducer extreme_reducer(int code, bint highest, bint with_indices) noexcept nogil
cdef Reducer truth_reducer(bint highest) noexcept nogil
