cimport cython

from ctensor._pack.ragged cimport RaggedBase


@cython.no_gc
cdef class Ragged(RaggedBase):
    pass
