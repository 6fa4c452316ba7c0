from libc.stdint cimport int64_t

# Item i of each source row fills its target row up to `ends[i]`.
cdef struct Repeats:
    char* target
    const char* source
    int64_t item_bytes
    const int64_t* ends
    int64_t count  # of the items in a source row


cdef void repeat_items(int64_t begin, int64_t end, void* repeats) noexcept nogil
