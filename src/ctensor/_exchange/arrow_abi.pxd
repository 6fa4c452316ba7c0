# The structs of Arrow's C data and stream interfaces. Declarations only: there is no module to import.

from libc.stdint cimport int64_t

cdef struct Schema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    Schema** children
    Schema* dictionary
    void (*release)(Schema*) noexcept nogil
    void* private_data

cdef struct Array:
    int64_t length
    int64_t null_count  # -1 if not known
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const void** buffers
    Array** children
    Array* dictionary
    void (*release)(Array*) noexcept nogil
    void* private_data

cdef struct Stream:
    int (*get_schema)(Stream*, Schema*) noexcept nogil
    int (*get_next)(Stream*, Array*) noexcept nogil
    const char* (*get_last_error)(Stream*) noexcept nogil
    void (*release)(Stream*) noexcept nogil
    void* private_data


cdef inline char format_letter(int code) noexcept nogil:
    """Arrow's format for a dtype; 0 for bfloat16, which it lacks."""
    return (<const char*>b"bCcsile\0fgSIL")[code]
