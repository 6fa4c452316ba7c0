cpdef bint is_missing(object item) except -1
cdef bint is_array(object value) except -1
cdef bint has_array_interface(object value) except -1
cdef bint is_lazy(object tensor) except -1
cpdef bint is_tracked(object value) except -1
cdef int refuse_tracked(object value) except -1
cdef bint overrides_dispatch(object kind) except -1
cdef object in_memory(object tensor)
cdef object masked_places(object array)
cdef object as_ndarray(object value)
cdef list pandas_columns(object frame)
