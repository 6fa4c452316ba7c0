from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from ctensor._kernels.move cimport copy_bytes
from ctensor._runtime.layout cimport View

cdef enum:
    PATTERN_BYTES = 64

# One element, many times over.
cdef struct Filler:
    int64_t pattern[PATTERN_BYTES >> 3]


cdef void prepare_filler(Filler* filler, const char* element, int size) noexcept
cdef int fill_gaps(const View* view, tuple lengths, bint pads_left, const char* element) except -1


cdef inline void fill_bytes(const Filler* filler, char* target, int64_t nbytes) noexcept nogil:
    cdef char* last
    if nbytes <= PATTERN_BYTES:
        copy_bytes(target, <const char*>filler.pattern, nbytes)
    elif filler.pattern[0] == 0:
        memset(target, 0, nbytes)
    else:
        last = target + nbytes - <int>PATTERN_BYTES
        while target < last:
            memcpy(target, filler.pattern, PATTERN_BYTES)
            target += <int>PATTERN_BYTES
        memcpy(last, filler.pattern, PATTERN_BYTES)
