# cython: wraparound=False, show_performance_hints=False
"""Gather and scatter: every operation that takes an index tensor comes down to a Selection."""

from libc.stdint cimport INT64_MAX, int64_t

from ctensor._engine.compaction cimport true_positions
from ctensor._engine.copying cimport contiguous_copy, move_to_copy
from ctensor._engine.iterator cimport walk, walk_in_order
from ctensor._engine.tiling cimport map_elements
from ctensor._engine.vectors cimport as_vector
from ctensor._kernels.indexing.gather cimport add_offsets, check_block, gather_block
from ctensor._kernels.indexing.scatter cimport (
    REPLACE, TARGET_PARTS, ScatterLoop, scatter_into_parts, scatter_loop,
)
from ctensor._runtime.elements cimport BOOL, INT64, MAX_DIMS, UINT64, Block, itemsize
from ctensor._runtime.layout cimport (
    broadcast_sizes, byte_span, checked_numel, copy_layout, expand_to, insert_axis, may_overlap,
    may_overlap_itself, numel, remove_axis, shape_of,
)
from ctensor._runtime.slices cimport span
from ctensor._runtime.tensor cimport allocate, read_view
from ctensor._runtime.threads cimport PARALLEL_WORK, run_task, share_work

from ctensor._runtime.errors import ShapeError

cdef enum:
    MISS_WORK = 64  # what an index costs: a cache line from anywhere
    WIDE_ROW = 2048  # in bytes: threads can share the columns of such rows, and seldom a cache line
    NARROW_ROW = 16  # in elements: such rows are written column by column
    BAND = 256  # rows, at a time

cdef int refuse_index(object index, int axis, int64_t size) except -1:
    raise IndexError(f"index {index} is out of range for axis {axis} of size {size}")


cdef int64_t NO_OFFSET = 0


cdef void _without_repeats(View* view) noexcept:
    cdef int axis
    for axis in range(view.rank):
        if view.strides[axis] == 0:
            view.sizes[axis] = min(view.sizes[axis], 1)


cdef int _refuse(const View* index, const Lookup* lookup, int axis) except -1:
    """Find the first index that is out of range."""
    cdef View private
    cdef int64_t position
    copy_layout(&private, index)
    _without_repeats(&private)
    cdef const int64_t[::1] positions = as_vector(contiguous_copy(&private, INT64))
    for i in range(positions.shape[0]):
        position = positions[i]
        if not (-lookup.size if lookup.wraps else 0) <= position < lookup.size:
            given = position % (<object>1 << 64) if index.code == UINT64 else position
            if axis < 0:
                raise IndexError(f"index {given} is out of range for a tensor of {lookup.size} elements")
            refuse_index(given, axis, lookup.size)
    raise IndexError(f"an index was out of range for size {lookup.size}, and changed while it was read")


cdef inline void _look_along(
    Lookup* lookup, const View* tensor, int axis, const View* index, bint wraps
) noexcept:
    lookup.size, lookup.step = tensor.sizes[axis], tensor.strides[axis] * itemsize(tensor.code)
    lookup.wraps, lookup.failed, lookup.code = wraps and index.code != UINT64, False, tensor.code


cdef int _add_to_offsets(
    View* offsets, const int64_t* start, const View* index, Lookup* lookup, int axis
) except -1:
    """Adds to `start`, or if that is NULL to the offsets as they are."""
    cdef View so_far, spread
    cdef View* views[3]
    cdef int codes[3]
    so_far.data, so_far.code, so_far.rank = <char*>start, INT64, 0
    expand_to(&so_far, offsets)
    copy_layout(&spread, index)
    expand_to(&spread, offsets)
    views[0], views[1], views[2] = offsets, offsets if start == NULL else &so_far, &spread
    codes[0] = codes[1] = codes[2] = INT64
    map_elements(add_offsets, lookup, views, codes, 3, 0)
    return _refuse(index, lookup, axis) if lookup.failed else 0


cdef int _to_offsets(View* index, Lookup* lookup, int axis, Temporaries held) except -1:
    """Check the index, and point its view at private byte offsets."""
    cdef View distinct, offsets
    copy_layout(&distinct, index)
    _without_repeats(&distinct)
    copy_layout(&offsets, &distinct)
    offsets.code = INT64
    held.keep(allocate(&offsets))
    _add_to_offsets(&offsets, &NO_OFFSET, &distinct, lookup, axis)
    expand_to(&offsets, index)
    copy_layout(index, &offsets)
    return 0


cdef bint _merge_axes(View* view) noexcept:
    """Make one axis of all, if their strides allow it."""
    cdef int64_t size = 1, stride = 1
    cdef int axis
    for axis in range(view.rank - 1, -1, -1):
        if view.sizes[axis] != 1:
            if size > 1 and view.strides[axis] != size * stride:
                return False
            stride = view.strides[axis] if size == 1 else stride
            size *= view.sizes[axis]
    view.rank, view.sizes[0], view.strides[0] = 1, size, stride
    return True


cdef struct Unravelling:
    int64_t* positions
    int64_t count
    const View* axes
    int64_t lowest


cdef void _unravel(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef Unravelling* job = <Unravelling*>context
    cdef int64_t[::1] positions = span(job.positions, job.count)
    cdef int64_t i, rest, offset
    cdef int axis
    for i in range(begin, end):
        rest, offset = positions[i], -job.lowest
        for axis in range(job.axes.rank - 1, 0, -1):
            offset += rest % job.axes.sizes[axis] * job.axes.strides[axis]
            rest //= job.axes.sizes[axis]
        positions[i] = offset + rest * job.axes.strides[0]


cdef int _flatten(View* axes, View* index, Temporaries held) except -1:
    """Turn `axes` into one axis, for an index that counts their elements in row-major order."""
    cdef Lookup counting = Lookup(numel(axes), 1, index.code != UINT64, False, axes.code)
    cdef View distinct
    cdef int64_t low, high
    if _merge_axes(axes):
        return 0
    _to_offsets(index, &counting, -1, held)
    copy_layout(&distinct, index)
    _without_repeats(&distinct)
    byte_span(axes, &low, &high)
    cdef Unravelling job = Unravelling(
        <int64_t*>index.data, numel(&distinct), axes, low // itemsize(axes.code)
    )
    run_task(_unravel, &job, job.count, MISS_WORK * axes.rank)
    axes.data += low
    axes.rank, axes.sizes[0], axes.strides[0] = 1, (high - low) // itemsize(axes.code), 1
    return 0


cdef void select_along(
    Selection* selection, const View* tensor, int axis, const View* index, bint wraps
) noexcept:
    """As in `gather`: the index has the tensor's rank, and is no larger on the other axes."""
    cdef int each
    copy_layout(&selection.index, index)
    copy_layout(&selection.base, tensor)
    _look_along(&selection.lookup, tensor, axis, index, wraps)
    for each in range(index.rank):
        selection.base.sizes[each] = index.sizes[each]
    selection.base.strides[axis], selection.axis = 0, axis


cdef int select_flat(Selection* selection, const View* tensor, const View* index, Temporaries held) except -1:
    """As in `take`."""
    cdef View* base = &selection.base
    copy_layout(&selection.index, index)
    copy_layout(base, tensor)
    _flatten(base, &selection.index, held)
    _look_along(&selection.lookup, base, 0, &selection.index, True)
    base.rank, selection.axis = 0, -1
    return expand_to(base, index)


cdef int _mask_to_index(View* view, int axis, View* index, Temporaries held) except -1:
    """The axes under a mask become one axis of the view, and the mask an index into it."""
    cdef View axes
    cdef int offset
    axes.data, axes.code, axes.rank = view.data, view.code, index.rank
    for offset in range(axes.rank):
        axes.sizes[offset], axes.strides[offset] = view.sizes[axis], view.strides[axis]
        remove_axis(view, axis)
    cdef TensorBase positions = true_positions(index)
    held.keep(positions)
    read_view(positions, index)
    _flatten(&axes, index, held)
    view.data = axes.data
    return insert_axis(view, axis, axes.sizes[0], axes.strides[0])


cdef int _broadcast_index(View* shape, const View* index) except -1:
    try:
        return broadcast_sizes(shape, index)
    except ShapeError:
        raise IndexError(
            f"indices of shapes {shape_of(shape)} and {shape_of(index)} do not broadcast"
        ) from None


cdef int _place_index_axes(Selection* selection, const int* axes, int count) except -1:
    """They replace the indexed axes if those are neighbours, and else come first."""
    cdef View* base = &selection.base
    cdef View* index = &selection.index
    cdef int i, position = axes[0] if count and axes[count - 1] - axes[0] == count - 1 else 0
    for i in range(count - 1, -1, -1):
        remove_axis(base, axes[i])
    for i in range(index.rank):
        insert_axis(base, position + i, index.sizes[i], 0)
    while position + index.rank < base.rank:
        insert_axis(index, index.rank, 1, 0)
    checked_numel(base)
    return expand_to(index, base)


cdef int select_by_plan(
    Selection* selection, const Plan* plan, list indices, bint wraps, Temporaries held
) except -1:
    cdef View* base = &selection.base
    cdef View* joint = &selection.index
    cdef View views[MAX_DIMS]
    cdef View* index = views
    cdef Lookup lookup
    cdef int axes[MAX_DIMS]
    cdef int i, merged = 0
    cdef int64_t lowest, highest
    held.keep(indices)
    copy_layout(base, &plan.view)
    joint.data, joint.code, joint.rank = <char*>&NO_OFFSET, INT64, 0
    for i in range(plan.count):
        axes[i], index = plan.axes[i] - merged, &views[i]
        read_view(indices[i], index)
        if index.code == BOOL:
            merged += index.rank - 1
            _mask_to_index(base, axes[i], index, held)
        _broadcast_index(joint, index)
    selection.lookup = Lookup(INT64_MAX, 1, False, False, base.code)
    selection.axis = plan.named_axes[0] if plan.count else 0
    if plan.count == 1:
        copy_layout(joint, index)
        _look_along(&selection.lookup, base, axes[0], index, wraps)
        if selection.lookup.size == 0 and numel(index):
            _refuse(index, &selection.lookup, selection.axis)
    elif plan.count > 1:
        held.keep(allocate(joint))
        # Offsets count from the lowest byte of the view, so that they pass as an index in their turn.
        byte_span(base, &lowest, &highest)
        base.data += lowest
        lowest = -lowest
        for i in range(plan.count):
            _look_along(&lookup, base, axes[i], &views[i], wraps)
            if numel(base) or lookup.size == 0:  # as in PyTorch, an index that selects nothing is not checked
                _add_to_offsets(joint, NULL if i else &lowest, &views[i], &lookup, plan.named_axes[i])
    return _place_index_axes(selection, axes, plan.count)


cdef int _to_private_copy(View* index, Temporaries held) except -1:
    """As int64, with each repeated element once."""
    cdef View given
    copy_layout(&given, index)
    _without_repeats(index)
    move_to_copy(index, INT64, held)
    return expand_to(index, &given)


cdef TensorBase read_selection(Selection* selection):
    cdef View result, given
    cdef View* views[3]
    copy_layout(&result, &selection.base)
    copy_layout(&given, &selection.index)
    cdef TensorBase gathered = allocate(&result)
    if selection.index.code != INT64:
        held = Temporaries()
        _to_private_copy(&selection.index, held)
    views[0], views[1], views[2] = &result, &selection.base, &selection.index
    walk(gather_block, &selection.lookup, views, 3, _work_each(selection))
    if selection.lookup.failed:
        _refuse(&given, &selection.lookup, selection.axis)
    return gathered


cdef int64_t _work_each(const Selection* selection) noexcept:
    cdef int64_t row = 1
    cdef int axis = selection.base.rank - 1
    while axis >= 0 and (selection.index.strides[axis] == 0 or selection.base.sizes[axis] == 1):
        row *= selection.base.sizes[axis]
        axis -= 1
    return 2 * itemsize(selection.base.code) + (MISS_WORK // max(row, 1) if row > 1 else MISS_WORK // 3)


cdef struct Scattering:
    const Block* block
    ScatterLoop loop
    Lookup* lookup
    int combine
    bint may_share
    bint by_rows
    int64_t work_each


cdef void _scatter_in_bands(const Block* block, const Scattering* job) noexcept nogil:
    """Many narrow rows with the same indices are turned, so that the inner loop runs down a column."""
    cdef Block turned
    cdef int64_t row = 0
    cdef int operand
    if not (
        job.may_share and job.by_rows and block.row_step[2] == 0 and block.step[2] != 0
        and block.width < NARROW_ROW <= block.rows
    ):
        job.loop(block.data[0], block, job.lookup, job.combine)
        return
    while row < block.rows:
        turned.width, turned.rows = min(block.rows - row, <int64_t>BAND), block.width
        for operand in range(3):
            turned.data[operand] = block.data[operand] + row * block.row_step[operand]
            turned.step[operand], turned.row_step[operand] = block.row_step[operand], block.step[operand]
        job.loop(turned.data[0], &turned, job.lookup, job.combine)
        row += BAND


cdef void _scatter_part(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef Scattering* job = <Scattering*>context
    cdef Block part = job.block[0]
    cdef int operand
    for operand in range(3):
        part.data[operand] += begin * (part.row_step[operand] if job.by_rows else part.step[operand])
    (&part.rows if job.by_rows else &part.width)[0] = end - begin
    _scatter_in_bands(&part, job)


cdef void _scatter_into_parts(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef Scattering* job = <Scattering*>context
    scatter_into_parts(job.block, job.lookup, begin, end)


cdef void _scatter(const Block* block, void* context) noexcept nogil:
    """Threads share an axis that the index does not move along, or else the target: duplicates keep order."""
    cdef Scattering* job = <Scattering*>context
    cdef int size = itemsize(job.lookup.code)
    job.block, job.by_rows = block, block.row_step[0] != 0
    if job.may_share and block.rows * block.width >= PARALLEL_WORK // job.work_each:
        if job.by_rows:
            share_work(_scatter_part, job, block.rows, 1)
            return
        if block.step[0] != 0 and block.width * size >= WIDE_ROW:
            share_work(_scatter_part, job, block.width, WIDE_ROW // 2 // size)
            return
        if job.combine == REPLACE and block.step[2] == 0 and block.step[0] == block.step[1] == size:
            share_work(_scatter_into_parts, job, TARGET_PARTS, 1)
            return
    _scatter_in_bands(block, job)


cdef void _check_index(Selection* selection) noexcept:
    cdef View distinct
    cdef View* views[1]
    copy_layout(&distinct, &selection.index)
    _without_repeats(&distinct)
    views[0] = &distinct
    walk(check_block, &selection.lookup, views, 1, sizeof(int64_t))


cdef int write_selection(
    Selection* selection, const View* tensor, View* values, int combine, bint is_new=False
) except -1:
    """Broadcast and cast values into a selection of `tensor`.

    All is checked and read before a write, unless the tensor `is_new`, so that nobody sees it after an error.
    """
    cdef View checked, given
    cdef View* views[3]
    cdef Scattering job
    copy_layout(&checked, values)
    expand_to(&checked, &selection.base)
    if numel(&selection.base) == 0:
        return 0
    cdef Temporaries held = Temporaries()
    copy_layout(&given, &selection.index)
    if given.code != INT64 or may_overlap(&given, tensor):
        _to_private_copy(&selection.index, held)
    if not is_new:
        _check_index(selection)
    if values.code != tensor.code or may_overlap(values, tensor):
        _without_repeats(values)
        move_to_copy(values, tensor.code, held)
    expand_to(values, &selection.base)
    job.loop, job.lookup, job.combine = scatter_loop(tensor.code, combine), &selection.lookup, combine
    job.may_share, job.work_each = not may_overlap_itself(tensor), _work_each(selection)
    views[0], views[1], views[2] = &selection.base, values, &selection.index
    if not selection.lookup.failed:
        walk_in_order(_scatter, &job, views, 3, job.work_each)
    return _refuse(&given, &selection.lookup, selection.axis) if selection.lookup.failed else 0
