from libc.stdint cimport int64_t

from ctensor._runtime.tensor cimport TensorBase


cdef object missing_error(str place, object word, bint is_row)
cdef object item_shape_error(str fault, tuple item_shape)
cdef int code_of_number(object number) except -1
cdef int table_code(list codes) except -1
cdef int64_t first_true(TensorBase flags) except -2
cdef TensorBase side_by_side(list columns, int64_t rows, int code, object null_value, object place)
