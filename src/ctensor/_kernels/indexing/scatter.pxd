from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport Block

cdef enum:
    REPLACE = 0
    ADD = 1
    MULTIPLY = 2

cdef enum:
    TARGET_PARTS = 64


cdef void scatter_block(const Block* block, int code, int combine) noexcept nogil
cdef void scatter_into_parts(const Block* block, int size, int64_t begin, int64_t end) noexcept nogil
