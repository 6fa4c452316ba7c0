from ctensor._kernels.reducer cimport Reducer


cdef Reducer product_reducer(int code) noexcept nogil
