from ctensor._kernels.reductions.reducer cimport Reducer


cdef Reducer extreme_reducer(int code, bint highest, bint with_indices) except *
cdef Reducer truth_reducer(bint highest) except *
