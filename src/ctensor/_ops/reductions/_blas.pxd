from ctensor._runtime.layout cimport View


cdef bint suits_blas(View* matrices) noexcept
cdef int multiply_by_blas(View* result, View* left, View* right) except -1
