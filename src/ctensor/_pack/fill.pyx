"""Walks the lengths of a padded batch: to fill its gaps, to make its mask, and to count its data."""

from libc.string cimport memset

from ctensor._kernels.copying.cast cimport convert
from ctensor._runtime.elements cimport BOOL, itemsize
from ctensor._runtime.layout cimport numel
from ctensor._runtime.threads cimport run_task

cdef struct Walk:
    const Lengths* real
    char* data
    int64_t steps[MAX_DIMS]  # in bytes
    int last_axis
    Filler filler


cdef inline int64_t _length(const Lengths* real, int axis, int64_t node) noexcept nogil:
    """Kept within the axis, since a host's packer writes them."""
    cdef int64_t length = real.by_node[axis][node] if real.by_node[axis] else real.common[axis]
    return min(max(length, 0), real.sizes[axis])


cdef inline int64_t _first(const Lengths* real, int axis, int64_t length) noexcept nogil:
    return real.sizes[axis] - length if real.pads_left >> axis & 1 else 0


cdef void _fill_nodes(const Walk* walk, int axis, int64_t begin, int64_t end) noexcept nogil:
    """Backwards, since the rows that were written last are the likeliest to be in the cache."""
    cdef int64_t size = walk.real.sizes[axis], step = walk.steps[axis], node, length, first
    for node in range(end - 1, begin - 1, -1):
        length = _length(walk.real, axis, node)
        first = _first(walk.real, axis, length)
        fill_bytes(
            &walk.filler, walk.data + (node * size + (0 if first else length)) * step, (size - length) * step
        )
        if axis < walk.last_axis:
            _fill_nodes(walk, axis + 1, node * size + first, node * size + first + length)


cdef void _fill_rows(int64_t begin, int64_t end, void* walk) noexcept nogil:
    _fill_nodes(<Walk*>walk, 1, begin, end)


cdef void fill_gaps(const View* view, const Lengths* real, const char* element) noexcept:
    """The view has contiguous strides, and the sizes of `real`."""
    cdef Walk walk
    cdef int axis
    walk.real, walk.data = real, view.data
    prepare_filler(&walk.filler, element, itemsize(view.code))
    for axis in range(view.rank):
        walk.steps[axis] = view.strides[axis] * itemsize(view.code)
        if axis == 0 or real.by_node[axis] or real.common[axis] != real.sizes[axis]:
            walk.last_axis = axis
    if numel(view):
        run_task(_fill_rows, &walk, view.sizes[0], walk.steps[0] // 2 + 16)


cdef void _mark_node(const Walk* walk, int axis, int64_t node, char* target) noexcept nogil:
    cdef int64_t length = _length(walk.real, axis, node), first = _first(walk.real, axis, length), item
    if axis == walk.last_axis:
        fill_bytes(&walk.filler, target + first * walk.steps[axis], length * walk.steps[axis])
        return
    for item in range(first, first + length):
        _mark_node(walk, axis + 1, node * walk.real.sizes[axis] + item, target + item * walk.steps[axis])


cdef void _mark_rows(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Walk* walk = <Walk*>context
    cdef int64_t row
    memset(walk.data + begin * walk.steps[0], 0, (end - begin) * walk.steps[0])
    for row in range(begin, end):
        _mark_node(walk, 1, row, walk.data + row * walk.steps[0])


cdef void mark_real(const View* mask, const Lengths* real, uint32_t axes) noexcept:
    """Write 1 where there is data and 0 elsewhere. The mask is contiguous, with the axes of these bits."""
    cdef Walk walk
    cdef int64_t one
    cdef int axis, kept = 0, size = itemsize(mask.code)
    convert(<char*>&one, mask.code, "\1", BOOL, 1)
    prepare_filler(&walk.filler, <char*>&one, size)
    walk.real, walk.data = real, mask.data
    for axis in range(real.rank):
        walk.steps[axis] = 0
        if axes >> axis & 1:
            walk.steps[axis], walk.last_axis = mask.strides[kept] * size, axis
            kept += 1
    if mask.rank == 1:
        fill_bytes(&walk.filler, mask.data, mask.sizes[0] * size)
    elif numel(mask):
        run_task(_mark_rows, &walk, mask.sizes[0], walk.steps[0] + 16)


cdef int64_t longest_in_row(const Lengths* real, int axis, int64_t row) noexcept:
    cdef int64_t nodes = 1, longest = 0, node
    cdef int earlier
    if real.by_node[axis] == NULL:
        return real.common[axis] if longest_in_row(real, axis - 1, row) else 0
    for earlier in range(1, axis):
        nodes *= real.sizes[earlier]
    for node in range(row * nodes, (row + 1) * nodes):
        longest = max(longest, _length(real, axis, node))
    return longest


cdef int64_t _count_below(const Lengths* real, int last_axis, int axis, int64_t begin, int64_t end) noexcept:
    cdef int64_t count = 0, node, length, first
    for node in range(begin, end):
        length = _length(real, axis, node)
        first = node * real.sizes[axis] + _first(real, axis, length)
        if axis < last_axis:
            length = _count_below(real, last_axis, axis + 1, first, first + length)
        count += length
    return count


cdef int64_t count_real(const Lengths* real, int axis) noexcept:
    """How many positions of the axes up to this one hold data."""
    if axis == 0:
        return real.sizes[0]
    if real.by_node[axis] == NULL:
        return count_real(real, axis - 1) * real.common[axis]
    return _count_below(real, axis, 1, 0, real.sizes[0])
