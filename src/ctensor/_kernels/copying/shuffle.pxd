from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport Block


cdef extern from "<stdint.h>":
    const int64_t FILLED "INT64_MIN"

cdef enum:
    MOST_COLUMNS = 64

# How each row of a target, whose elements are adjacent, is made from one row of a source.
cdef struct Columns:
    int count
    int size  # of an element
    int64_t offsets[MOST_COLUMNS]  # in bytes from the start of the source's row, or FILLED
    int64_t filling
    const char* source_end  # up to where more than the elements may be read


cdef bint has_shuffle() noexcept nogil
cdef void shuffle_rows(const Block* block, void* columns) noexcept nogil
