from libc.stdint cimport int64_t


cdef extern from "ctensor/_kernels/copying/short_copy.h" nogil:
    void copy_bytes "ct_copy_bytes"(char* target, const char* source, int64_t count)
    void copy_ends "ct_copy_ends"(char* target, const char* source, int64_t count, int width)

cdef void move_block(
    char* target, int64_t target_step, int64_t target_row_step,
    const char* source, int64_t source_step, int64_t source_row_step,
    int64_t width, int64_t rows, int size,
) noexcept nogil
