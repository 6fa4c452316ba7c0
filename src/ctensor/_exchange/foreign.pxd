cpdef bint is_missing(object item) except -1
cdef bint is_lazy(object tensor) except -1
cdef bint overrides_dispatch(object kind) except -1
cdef object in_memory(object tensor)
cdef object masked_places(object array)
cpdef object as_ndarray(object value)
cdef list pandas_columns(object frame)
