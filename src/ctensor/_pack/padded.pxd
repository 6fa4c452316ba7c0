cimport cython


@cython.no_gc
cdef class Padded:
    pass
