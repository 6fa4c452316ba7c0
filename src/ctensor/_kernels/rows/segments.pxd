from libc.stdint cimport int64_t

from ctensor._runtime.threads cimport Task

# Runs of items in one buffer. The caller of a kernel has checked them, and no one can change them.
cdef struct Bounds:
    const int64_t* begins
    const int64_t* ends
    int64_t count
    int64_t total  # of the lengths
    int64_t step  # from one item of a run to the next; a run has `end - begin` items whatever it is

# Items of `width` elements, each of `size` bytes. Steps are in bytes.
cdef struct Items:
    char* data
    int64_t count
    int64_t item_step
    int64_t element_step
    int64_t width
    int size

cdef enum Numbering:
    PLACE_IN_SEGMENT
    NUMBER_OF_SEGMENT
    PLACE_IN_BUFFER


cdef void run_segments(Task task, void* job, const Bounds* bounds, int64_t item_work) noexcept
cdef void copy_segments(
    const Items* target, const int64_t* places, const Items* source, const Bounds* bounds
) noexcept
cdef void number_segments(
    int64_t* target, int64_t size, const int64_t* places, const Bounds* bounds, Numbering numbering
) noexcept
