from ctensor._runtime.elements cimport Block

cdef enum:
    REPLACE = 0
    ADD = 1
    MULTIPLY = 2


cdef void scatter_block(const Block* block, int code, int combine) noexcept nogil
