from ctensor._pack.ragged cimport RaggedBase


cdef object get_rows(RaggedBase rows, object index)
cdef int set_rows(RaggedBase rows, object index, object value, bint accumulate) except -1
