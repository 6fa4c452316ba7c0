cdef enum:
    BYTES_PER_ITEM = 40  # of a list: a pointer and a small object

cdef object host_of(object value)
cdef object host_of_rows(object rows)
cdef object adapter_for(object value)
cdef bint is_array(object value) except -1
cdef object simplest(object value)
cdef object checked_buffer(object value, bint may_copy)
cdef int place_error(object error, str place) except -1
cdef object resolve(object node, int code, object null_value, bint may_be_uneven, bint drops_gradients)
