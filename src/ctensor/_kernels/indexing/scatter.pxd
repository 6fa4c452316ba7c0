from libc.stdint cimport int64_t

from ctensor._kernels.indexing.gather cimport Lookup
from ctensor._runtime.elements cimport Block

cdef enum:
    REPLACE = 0
    ADD = 1
    MULTIPLY = 2
    MAXIMUM = 3
    MINIMUM = 4

cdef enum:
    TARGET_PARTS = 64

# Operands: the target at index 0, which starts at `first`, the values, and the index.
ctypedef void (*ScatterLoop)(
    void* first, const Block* block, Lookup* lookup, int combine
) noexcept nogil


cdef ScatterLoop scatter_loop(int code, int combine) except NULL
cdef void scatter_into_parts(
    const Block* block, Lookup* lookup, int64_t begin, int64_t end
) noexcept nogil
