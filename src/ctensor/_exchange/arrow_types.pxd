cimport cython
from libc.stdint cimport int64_t

from ctensor._exchange.arrow_abi cimport ArrowSchema

cdef enum Layout:
    NUMBERS
    BITS
    DECIMALS
    NULLS
    LIST
    LIST_VIEW
    FIXED_LIST  # also a tensor of fixed shape
    STRUCT  # of numbers
    VARIABLE_TENSOR


@cython.final
cdef class ArrowType:
    cdef Layout layout
    cdef int code  # of its elements, or of its offsets; else NO_CODE
    cdef int64_t size  # of a fixed-size list, or in bytes of a decimal
    cdef int scale  # of a decimal
    cdef int64_t flags
    cdef list children
    cdef list shape  # of one item as it is stored, where all have the same
    cdef list permutation  # from the stored axes to those that are meant, or None


cdef int require(bint condition, str fault) except -1
cdef void* open_capsule(object capsule, const char* name) except NULL
cdef ArrowType read_type(const ArrowSchema* schema)
