cimport cython


@cython.final
@cython.no_gc
cdef class dtype:
    cdef readonly int _code
    cdef str name


cdef dtype dtype_of(int code)
cdef str name_of(int code)
cdef int code_of(object given, int default) except -1
cdef int common_code(int first, int second) noexcept nogil
cdef int promote(int first, int second) except -1
