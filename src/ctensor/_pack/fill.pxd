from libc.stdint cimport int64_t, uint32_t

from ctensor._runtime.elements cimport MAX_DIMS
from ctensor._runtime.layout cimport View


cdef extern from "ctensor/_pack/fill.h" nogil:
    ctypedef struct Filler "ct_filler":
        pass

    void prepare_filler "ct_prepare_filler"(Filler* filler, const char* element, int size)
    void fill_bytes "ct_fill_bytes"(const Filler* filler, char* target, int64_t nbytes)

# Where a padded batch holds data. A node of an axis is a position of the axes before it.
cdef struct Lengths:
    int rank
    uint32_t pads_left  # a bit for each axis
    int64_t sizes[MAX_DIMS]
    int64_t* by_node[MAX_DIMS]  # in row-major order; NULL where all real nodes agree, but never on axis 1
    int64_t common[MAX_DIMS]  # where they agree


cdef void fill_gaps(const View* view, const Lengths* real, const char* element) noexcept
cdef void mark_real(const View* mask, const Lengths* real, uint32_t axes) noexcept
cdef int64_t longest_in_row(const Lengths* real, int axis, int64_t row) noexcept
cdef int64_t count_real(const Lengths* real, int axis) noexcept
