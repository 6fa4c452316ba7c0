from libc.stdint cimport int64_t

# Runs of items in one buffer. The caller of a kernel has checked them, and no one can change them.
cdef struct Bounds:
    const int64_t* begins
    const int64_t* ends
    int64_t count

# Items of `width` elements, each of `size` bytes. Steps are in bytes.
cdef struct Items:
    char* data
    int64_t count
    int64_t item_step
    int64_t element_step
    int64_t width
    int size


cdef void copy_segments(
    const Items* target, const int64_t* places, const Items* source, const Bounds* bounds, int64_t total
) noexcept
cdef void number_segments(int64_t* target, int64_t size, const Bounds* bounds, bint by_segment) noexcept
