from libc.stdint cimport int64_t

from ctensor._kernels.rows.segments cimport Bounds
from ctensor._runtime.elements cimport Kernel

# An elementwise kernel of two inputs: segments of a vector that lie end to end, and one number for each.
cdef struct Broadcast:
    Kernel kernel
    void* context
    char* target
    int target_size
    const char* values
    const char* numbers
    int size  # of both inputs' elements
    bint numbers_come_first
    const Bounds* bounds


cdef void broadcast_to_segments(const Broadcast* job, int64_t extra_work) noexcept
