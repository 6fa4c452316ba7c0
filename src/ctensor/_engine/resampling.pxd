from libc.stdint cimport int64_t

from ctensor._kernels.resample cimport Resize, Taps
from ctensor._runtime.storage cimport Storage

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

# Pictures of one target size. With `shared`, all are `resizes[0]`, moved by steps in bytes along two axes.
cdef struct Pictures:
    const Resize* resizes
    int64_t count
    bint shared
    int64_t inner_count
    int64_t source_outer_step
    int64_t source_inner_step
    int64_t target_step


cdef Storage make_taps(const Axis* axis, int code, Taps* taps)
cdef Storage round_weights(Taps* taps)
cdef void choose_order(Resize* resize) noexcept
cdef int resize_all(const Pictures* pictures) except -1


cdef inline double rounded(double value, bint single) noexcept nogil:
    return <float>value if single else value
