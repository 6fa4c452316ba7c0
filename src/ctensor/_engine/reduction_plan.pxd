from libc.stdint cimport int64_t

from ctensor._kernels.reductions.reducer cimport Reducer
from ctensor._runtime.elements cimport MAX_DIMS, Kernel
from ctensor._runtime.layout cimport View

cdef enum:
    STAGE_BYTES = 16384
    WIDE_ROW = 512  # lanes in a row that narrow ones are joined into
    SHORTEST_SEGMENT = 256

# Steps are in bytes. `result_step` is in elements, and zero on a reduced axis.
cdef struct Axis:
    int64_t size
    int64_t step
    int64_t result_step

# Fastest first, with at least two axes.
cdef struct Axes:
    int rank
    int64_t count
    Axis axes[MAX_DIMS + 2]

# An elementwise kernel that each element passes, in the reducer's dtype, before it is reduced.
cdef struct Prelude:
    Kernel kernel
    void* context

# A tile is up to `tile_lanes` lanes on one kept axis. Where tiles are few, their lanes are cut into segments.
cdef struct Plan:
    const Reducer* reducer
    const Prelude* prelude  # may be NULL
    const char* data
    int code
    const View* values
    const View* indices
    Axes kept
    Axes reduced
    int lane_axis
    bint across
    bint direct  # the loop reads the source itself
    bint joins_runs  # several short runs are staged as one
    bint folds_lanes  # the lanes of a tile are the columns of short runs, and give one result together
    int64_t joined_rows  # narrow rows that follow each other and are read as one, with any gaps between
    int64_t pitch  # lanes from one such row to the next
    int64_t tile_lanes
    int64_t tile_length
    int64_t tiles
    int64_t segments
    int64_t segment_length
    int64_t* partials


cdef int64_t make_plan(
    Plan* plan, const Reducer* reducer, const View* source, int64_t axes, const View* values,
    const View* indices,
) noexcept nogil


cdef inline int64_t count_pieces(int64_t total, int64_t each) noexcept nogil:
    return 1 if total <= each else (total - 1) // each + 1
