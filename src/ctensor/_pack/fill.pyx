"""Fills the positions of a padded batch that hold no data.

`lengths` has an item for each axis from 1 on: an int where all real rows agree, else a contiguous
int64 tensor with the length at each position of the axes before it.
"""

from ctensor._engine.copying cimport Temporaries, fill_elements, make_contiguous
from ctensor._runtime.elements cimport BOOL, INT64, MAX_DIMS, itemsize
from ctensor._runtime.layout cimport numel, read_sizes, shape_of
from ctensor._runtime.tensor cimport TensorBase, allocate, read_view
from ctensor._runtime.threads cimport run_task

from ctensor._runtime.errors import ShapeError

cdef struct Gaps:
    const View* view
    const int64_t* lengths[MAX_DIMS]
    int64_t common_length[MAX_DIMS]
    int last_axis  # with a gap
    bint pads_left
    Filler filler


cdef void prepare_filler(Filler* filler, const char* element, int size) noexcept:
    cdef int64_t word
    cdef int i
    for i in range(8):
        (<char*>&word)[i] = element[i & (size - 1)]
    for i in range(PATTERN_BYTES >> 3):
        filler.pattern[i] = word


cdef void _fill_nodes(const Gaps* gaps, int axis, int64_t begin, int64_t end) noexcept nogil:
    """Backwards, since the rows that were written last are the likeliest to be in the cache."""
    cdef int64_t size = gaps.view.sizes[axis], step = gaps.view.strides[axis] * itemsize(gaps.view.code)
    cdef const int64_t* lengths = gaps.lengths[axis]
    cdef bint pads_left = axis == 1 and gaps.pads_left
    cdef char* data = gaps.view.data
    cdef int64_t position, length, first, gap
    for position in range(end - 1, begin - 1, -1):
        length = lengths[position] if lengths else gaps.common_length[axis]
        length = min(max(length, 0), size)  # the user can write to `Batch.lengths`
        first, gap = position * size, size - length
        fill_bytes(&gaps.filler, data + (first + (0 if pads_left else length)) * step, gap * step)
        if axis < gaps.last_axis:
            first += gap if pads_left else 0
            _fill_nodes(gaps, axis + 1, first, first + length)


cdef void _fill_rows(int64_t begin, int64_t end, void* gaps) noexcept nogil:
    _fill_nodes(<Gaps*>gaps, 1, begin, end)


cdef int fill_gaps(const View* view, tuple lengths, bint pads_left, const char* element) except -1:
    """The view has contiguous strides."""
    cdef Gaps gaps
    cdef View given
    cdef int axis
    cdef Temporaries held = Temporaries()
    gaps.view, gaps.pads_left, gaps.last_axis = view, pads_left, 0
    prepare_filler(&gaps.filler, element, itemsize(view.code))
    for axis in range(1, view.rank):
        gaps.lengths[axis] = NULL
        if isinstance(lengths[axis - 1], TensorBase):
            read_view(lengths[axis - 1], &given)
            make_contiguous(&given, INT64, held)
            if shape_of(&given) != shape_of(view)[:axis]:
                raise ShapeError(f"lengths of shape {shape_of(&given)} do not fit shape {shape_of(view)}")
            gaps.lengths[axis] = <int64_t*>given.data
        else:
            gaps.common_length[axis] = lengths[axis - 1]
        if gaps.lengths[axis] or gaps.common_length[axis] != view.sizes[axis]:
            gaps.last_axis = axis
    if gaps.last_axis and numel(view):
        run_task(_fill_rows, &gaps, view.sizes[0], view.strides[0] * itemsize(view.code) // 2 + 16)
    return 0


def real_positions(shape, tuple lengths not None, bint pads_left):
    """A bool tensor that is true where a batch of this shape holds data."""
    cdef View view
    read_sizes(shape, &view)
    view.code = BOOL
    cdef TensorBase mask = allocate(&view)
    fill_elements(&view, "\1")
    fill_gaps(&view, lengths, pads_left, "\0")
    return mask
