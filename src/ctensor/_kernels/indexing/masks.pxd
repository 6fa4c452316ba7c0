from libc.stdint cimport int64_t, uint8_t

from ctensor._runtime.layout cimport View


cdef int64_t count_true(const uint8_t* first, int64_t count) noexcept nogil
cdef void compact(
    char* target, int64_t room, const char* source, const uint8_t* mask, int64_t count, int size
) noexcept nogil
cdef void list_true(
    int64_t* positions, int64_t room, int64_t first, const uint8_t* flags, int64_t count
) noexcept nogil
cdef void spell_out(int64_t* first, int64_t count, const View* mask) noexcept nogil
cdef void choose(char** data, int64_t count, void* size) noexcept nogil
