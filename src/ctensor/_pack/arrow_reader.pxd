from libc.stdint cimport int64_t

from ctensor._exchange.arrow_abi cimport ArrowArray
from ctensor._exchange.arrow_types cimport ArrowType
from ctensor._pack.offsets cimport Chunk

# How the elements of a column are to be read.
cdef struct Request:
    int code
    bint takes_missing_rows


cdef Chunk read_chunk(
    object owner, const ArrowArray* array, ArrowType kind, int64_t first_row, Request request,
    object null_value,
)
cdef Chunk no_rows(ArrowType kind, int code)
