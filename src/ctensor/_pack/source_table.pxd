cimport cython

# How the objects of a source are read.
cdef enum Way:
    CONVERTED  # into other data, by the source's function
    PACKED  # by an adapter: a module with the functions `tensor`, `share`, `batch` and `ragged`
    AS_NUMBER
    IN_PLACE  # as a list or a tuple
    AS_NDARRAY
    AS_FRAME
    BY_DLPACK
    BY_BUFFER
    STORED_ITEMS
    COMPUTED_ITEMS
    REFUSED

# What else is known of a source.
cdef enum:
    OPERAND = 1
    HOST = 2  # its objects live in Java or .NET
    NEVER_SHARED = 4  # the array that it gives may or may not be its own memory
    REGISTERED = 8


@cython.final
cdef class Source:
    cdef object claims  # takes a class
    cdef Way way
    cdef object how  # the function, the adapter's name, or the advice for what is refused
    cdef int traits
    cdef object adapter  # once it is loaded


cdef Source source_of(object value)
cdef object adapter_of(Source source)
