from ctensor._kernels.reductions.reducer cimport Reducer


cdef Reducer product_reducer(int code) except *
