from libc.stdint cimport int64_t

from ctensor._runtime.elements cimport BlockLoop

cdef enum:
    LONG_SUM = 16  # from here on, integers are fastest when both factors are adjacent along the sum

# A row of `inner` elements times an `inner` x `columns` matrix. Strides are in elements.
cdef struct Product:
    int code
    int64_t inner
    int64_t columns
    int64_t left_stride
    int64_t right_stride  # along the sum
    int64_t column_stride

cdef BlockLoop rows_loop(int code) except NULL
cdef BlockLoop dots_loop(int code) except NULL
