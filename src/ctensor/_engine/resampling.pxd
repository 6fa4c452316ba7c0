cimport cython
from libc.stdint cimport int16_t, int64_t

from ctensor._kernels.images.resample cimport Resize, Taps
from ctensor._runtime.storage cimport Storage
from ctensor._runtime.tensor cimport TensorBase

cdef enum Filter:
    LINEAR
    CUBIC
    BOX

# How one axis is resampled. `scale` is the source positions that one position of the result covers.
cdef struct Axis:
    Filter filter
    int64_t source_size
    int64_t size
    double scale
    bint align_corners
    bint antialias
    bint single  # positions are worked out in float32, as PyTorch does for all but float64 and uint8

# The same resizes for `count` pictures, which lie at steps in bytes along two axes of the source.
cdef struct Repeats:
    int64_t count
    int64_t inner_count
    int64_t source_outer_step
    int64_t source_inner_step
    int64_t target_step


@cython.final
cdef class TapTable:
    cdef Taps taps  # for the kernels: it points into the fields below
    cdef int64_t[::1] starts
    cdef int64_t[::1] counts
    cdef TensorBase weights
    cdef int16_t[::1] fixed_weights
    cdef bint is_rounded
    cdef int64_t skipped  # source positions that lie before all taps; `starts` counts from after them


@cython.final
cdef class Resizer:
    cdef Storage memory
    cdef list tables
    cdef int64_t count
    cdef int64_t height  # of the tallest target

    cdef int add(self, Resize resize, TapTable rows, TapTable columns) except -1
    cdef int run(self, Repeats repeats) except -1


cdef TapTable make_taps(const Axis* axis, int64_t first, int64_t size, int code, bint as_for_bytes)


cdef inline double rounded(double value, bint single) noexcept nogil:
    return <float>value if single else value
