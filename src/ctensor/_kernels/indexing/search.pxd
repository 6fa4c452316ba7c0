from libc.stdint cimport int64_t

from ctensor._runtime.threads cimport Task

# What a search gives for each value: a place as int64, or a bool.
cdef enum Answer:
    BEFORE_EQUALS
    AFTER_EQUALS
    IS_PRESENT
    IS_ABSENT

# Contiguous rows of `length` elements in order, with NaN last. Each is searched for `each` of the values.
cdef struct Search:
    const char* rows
    const char* values
    char* results
    int code
    int64_t row_count
    int64_t length
    int64_t each
    Answer answer


cdef Task search_task(int code) except NULL
