"""Packs nested lists that are given as flat elements and offsets, as in Arrow and `Ragged`.

The data is one or more chunks of rows, all of one rank and dtype. Offsets are checked as they are
copied, and only that copy is trusted.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, uint32_t

from ctensor._engine.copying cimport contiguous_as, copy_elements
from ctensor._engine.scalars cimport python_number
from ctensor._engine.vectors cimport new_vector
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._kernels.copying.ranges cimport can_misfit, first_misfit
from ctensor._pack.padding cimport Draft, open_draft, open_offsets
from ctensor._pack.ragged cimport Offsets, nest, read_rows, total_of
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport INT64, NO_CODE, add_overflows, itemsize, multiply_overflows
from ctensor._runtime.layout cimport (
    View, checked_numel, copy_layout, may_overlap, numel, remove_axis, set_contiguous_strides,
)
from ctensor._runtime.slices cimport span
from ctensor._runtime.tensor cimport allocate, read_view, view_of
from ctensor._runtime.threads cimport run_task

from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.wording import function

cdef enum:
    WORK_PER_ROW = 32

ctypedef fused offset_t:
    int32_t
    int64_t

cdef struct Writer:
    const View* target
    int64_t** lengths  # by axis; NULL where one has none
    int last_axis  # each list of it is one run of memory, in the source and in the target
    uint32_t pads_left  # a bit for each axis
    uint32_t cuts_left
    const Lists* axes
    int64_t first_row
    const char* elements
    int code


@cython.final
cdef class Chunk:
    pass


cdef inline int64_t _start(const Lists* lists, int64_t position) noexcept nogil:
    return lists.offsets[position] if lists.offsets else position * lists.longest


cdef inline int64_t _length(const Lists* lists, int64_t position) noexcept nogil:
    return _start(lists, position + 1) - _start(lists, position)


cdef int64_t _parent(const Lists* lists, int64_t item) noexcept:
    """The list that holds an item."""
    cdef int64_t low = 0, high = lists.count - 1, middle
    while low < high:
        middle = low + (high - low) // 2
        if _start(lists, middle + 1) <= item:
            low = middle + 1
        else:
            high = middle
    return low


cdef Chunk new_chunk(int64_t first_row, int64_t rows):
    cdef Chunk chunk = Chunk.__new__(Chunk)
    chunk.first_row, chunk.item_count, chunk.held_offsets = first_row, 1, []
    add_even_axis(chunk, rows)
    return chunk


cdef int add_even_axis(Chunk chunk, int64_t length) except -1:
    """Make each item of the last axis a list of this length."""
    if chunk.rank == MAX_DIMS:
        raise ShapeError(f"data is nested more than {<int>MAX_DIMS} deep, the most axes a tensor has")
    chunk.axes[chunk.rank] = Lists(chunk.item_count, length, NULL)
    if multiply_overflows(chunk.item_count, length, &chunk.item_count):
        raise ShapeError("the size of the data overflows 64 bits")
    chunk.rank += 1
    return 0


cdef int64_t _add_lists(Chunk chunk, const offset_t[::1] offsets, int64_t available) except -1:
    cdef int64_t count = offsets.shape[0] - 1, position, longest = 0, shortest = available
    cdef int64_t first = offsets[0], start = first, end
    cdef int64_t[::1] checked = new_vector(count + 1, INT64)
    checked[0] = 0
    for position in range(count):
        end = offsets[position + 1]
        if not 0 <= start <= end <= available:
            raise ValueError(
                f"{place_of(chunk, chunk.rank - 1, position)} has the offsets {start} and {end}, "
                f"but offsets must not decrease, and must lie between 0 and {available}"
            )
        longest, shortest = max(longest, end - start), min(shortest, end - start)
        checked[position + 1], start = end - first, end
    chunk.axes[chunk.rank - 1].longest = longest
    if shortest != longest:
        chunk.axes[chunk.rank - 1].offsets = &checked[0]
    chunk.item_count = start - first
    chunk.held_offsets.append(checked.base)
    return first


cdef int64_t add_axis(Chunk chunk, TensorBase offsets, int64_t available) except -1:
    """Make each item of the last axis a list out of `available` new items. Returns the first that is used.

    `offsets` is contiguous int32 or int64, one longer than there are lists, and unread if there are none.
    """
    cdef int64_t lists = chunk.item_count
    add_even_axis(chunk, 0)
    if lists == 0:
        return 0
    if offsets.code == INT64:
        return _add_lists[int64_t](chunk, offsets, available)
    return _add_lists[int32_t](chunk, offsets, available)


cdef str place_of(Chunk chunk, int depth, int64_t position):
    """Spell the node at `position` among all that `depth` indices lead to."""
    cdef const Lists* lists
    cdef int64_t parent
    cdef int axis
    cdef str indices = ""
    for axis in range(depth - 1, 0, -1):
        lists = &chunk.axes[axis]
        parent = _parent(lists, position)
        indices, position = f"[{position - _start(lists, parent)}]{indices}", parent
    return f"data[{chunk.first_row + position}]{indices}"


cdef Chunk ragged_chunk(RaggedBase rows):
    cdef View view
    cdef Offsets offsets = read_rows(rows, &view)
    cdef Chunk chunk = new_chunk(0, offsets.count)
    cdef Lists* lists
    cdef int64_t row, longest
    cdef int axis
    chunk.held_offsets.append(offsets)
    while offsets is not None:
        longest = 0
        for row in range(offsets.count):
            longest = max(longest, offsets.data[row + 1] - offsets.data[row])
        add_even_axis(chunk, 0)
        lists, chunk.item_count = &chunk.axes[chunk.rank - 1], total_of(offsets)
        lists.longest = longest
        if <object>longest * offsets.count != chunk.item_count:
            lists.offsets = offsets.data
        chunk.last_ragged_axis, offsets = chunk.rank - 1, offsets.inner
    for axis in range(1, view.rank):
        add_even_axis(chunk, view.sizes[axis])
    chunk.elements = view_of(rows.joined, &view)
    return chunk


cdef int64_t _measure(list chunks, int code, View* view) except -1:
    """Set the dtype and the longest length on each axis. Returns a bit for each axis that is uneven."""
    cdef Chunk chunk = chunks[0]
    cdef int64_t uneven_axes = 0, seen_axes = 0, bit
    cdef int axis
    view.rank, view.code = chunk.rank, chunk.elements.code if code == NO_CODE else code
    for axis in range(1, view.rank):
        view.sizes[axis] = chunk.axes[axis].longest
    for chunk in chunks:
        view.sizes[0] = chunk.first_row + chunk.axes[0].longest
        for axis in range(1, view.rank):
            if chunk.axes[axis].count:
                bit = <int64_t>1 << axis
                if chunk.axes[axis].offsets != NULL:
                    uneven_axes |= bit
                if seen_axes & bit and chunk.axes[axis].longest != view.sizes[axis]:
                    uneven_axes |= bit
                seen_axes |= bit
                view.sizes[axis] = max(view.sizes[axis], chunk.axes[axis].longest)
    return uneven_axes


cdef int _require_even(list chunks, int64_t uneven_axes) except -1:
    cdef Chunk chunk
    cdef int axis = 1
    cdef int64_t position, length, expected = -1
    if uneven_axes == 0:
        return 0
    while not uneven_axes >> axis & 1:
        axis += 1
    for chunk in chunks:
        for position in range(chunk.axes[axis].count):
            length = _length(&chunk.axes[axis], position)
            if expected < 0:
                expected, first = length, place_of(chunk, axis, position)
            elif length != expected:
                raise RaggedError(
                    f"{place_of(chunk, axis, position)} has length {length}, but {first} has length "
                    f"{expected}; use " + function("batch") + " to pad"
                )
    return 0


cdef bint _is_cut_off(Chunk chunk, Draft draft, int64_t item) noexcept:
    cdef const Lists* lists
    cdef int64_t parent, place
    cdef int axis
    for axis in range(chunk.rank - 1, 0, -1):
        lists = &chunk.axes[axis]
        parent = _parent(lists, item)
        place = item - _start(lists, parent)
        if draft.cuts_left >> axis & 1:
            place = _length(lists, parent) - 1 - place
        if place >= draft.view.sizes[axis]:
            return True
        item = parent
    return False


cdef int _require_range(list chunks, int code, Draft draft) except -1:
    """Before the first write, so that a refusal leaves `out` alone. What a draft cuts off need not fit."""
    cdef Chunk chunk
    cdef int64_t item
    cdef const char* element
    for chunk in chunks:
        if not can_misfit(code, chunk.elements.code):
            continue
        chunk.elements, item = contiguous_as(chunk.elements, chunk.elements.code), 0
        while item < chunk.item_count:
            element = chunk.elements.data + item * itemsize(chunk.elements.code)
            item += first_misfit(code, element, chunk.elements.code, chunk.item_count - item)
            if item < chunk.item_count and (draft is None or not _is_cut_off(chunk, draft, item)):
                element = chunk.elements.data + item * itemsize(chunk.elements.code)
                raise OverflowError(
                    f"{place_of(chunk, chunk.rank, item)} is {python_number(element, chunk.elements.code)}, "
                    f"which does not fit {name_of(code)}"
                )
            item += 1
    return 0


cdef TensorBase _concatenated(list chunks, View* view):
    """The elements of all chunks, as a new tensor of the view's sizes and dtype."""
    cdef TensorBase result = allocate(view)
    cdef View source, target
    cdef Chunk chunk
    cdef char* end = view.data
    _require_range(chunks, view.code, None)
    for chunk in chunks:
        read_view(chunk.elements, &source)
        copy_layout(&target, &source)
        target.data, target.code = end, view.code
        set_contiguous_strides(&target)
        copy_elements(&target, &source)
        end += chunk.item_count * itemsize(view.code)
    return result


cdef TensorBase join_even(list chunks, int code, bint may_share):
    """To be shared, the elements of the one chunk are contiguous."""
    cdef View view
    cdef TensorBase elements = (<Chunk>chunks[0]).elements
    _require_even(chunks, _measure(chunks, code, &view))
    if not may_share or len(chunks) > 1 or view.code != elements.code:
        return _concatenated(chunks, &view)
    checked_numel(&view)
    set_contiguous_strides(&view)
    view.data = elements.data
    return view_of(elements, &view)


cdef TensorBase _joined_offsets(list chunks, int axis):
    cdef Chunk chunk
    cdef int64_t count = 0, position
    for chunk in chunks:
        if add_overflows(count, chunk.axes[axis].count, &count) or count == INT64_MAX:
            raise ShapeError("the size of the data overflows 64 bits")
    cdef TensorBase joined = new_vector(count + 1, INT64)
    cdef int64_t[::1] offsets = span(<int64_t*>joined.data, count + 1)
    offsets[0] = count = 0
    for chunk in chunks:
        for position in range(chunk.axes[axis].count):
            if add_overflows(offsets[count], _length(&chunk.axes[axis], position), &offsets[count + 1]):
                raise ShapeError("the size of the data overflows 64 bits")
            count += 1
    return joined


cdef tuple join_ragged(list chunks, int code):
    """The items of the rows end to end, and the int64 offsets between them.

    The items are ragged again if a later axis is uneven.
    """
    cdef View view
    cdef Chunk chunk
    cdef int64_t uneven_axes = _measure(chunks, code, &view)
    cdef int last = 1, axis
    if view.rank < 2:
        offsets = open_offsets(&view)  # refuses all but no rows at all
        return _concatenated(chunks, &view), offsets
    for chunk in chunks:
        last = max(last, chunk.last_ragged_axis)
    while uneven_axes >> (last + 1):
        last += 1
    cdef list levels = [_joined_offsets(chunks, axis) for axis in range(1, last + 1)]
    for _ in range(last):
        remove_axis(&view, 0)
    view.sizes[0] = (<int64_t*>(<TensorBase>levels[-1]).data)[len(levels[-1]) - 1]
    items = _concatenated(chunks, &view)
    while len(levels) > 1:
        items = nest(items, levels.pop())
    return items, levels[0]


cdef void _write_list(const Writer* writer, int axis, int64_t source, int64_t position) noexcept nogil:
    """`source` and `position` count the lists of this axis, in the chunk and in the target."""
    cdef const View* target = writer.target
    cdef int64_t length = _length(&writer.axes[axis], source), kept = min(length, target.sizes[axis]), item
    cdef int64_t block = target.strides[axis]
    if writer.lengths[axis]:
        writer.lengths[axis][position] = kept
    source, position = _start(&writer.axes[axis], source), position * target.sizes[axis]
    source += length - kept if writer.cuts_left >> axis & 1 else 0
    position += target.sizes[axis] - kept if writer.pads_left >> axis & 1 else 0
    if axis < writer.last_axis:
        for item in range(kept):
            _write_list(writer, axis + 1, source + item, position + item)
    elif writer.elements:
        _write_run(writer, position * block, source * block, kept * block)


cdef inline void _write_run(
    const Writer* writer, int64_t position, int64_t source, int64_t count
) noexcept nogil:
    cdef int code = writer.target.code
    cdef char* target = writer.target.data + position * itemsize(code)
    if code == writer.code:
        copy_bytes(target, writer.elements + source * itemsize(code), count * itemsize(code))
    else:
        convert(target, code, writer.elements + source * itemsize(writer.code), writer.code, count)


cdef void _write_rows(int64_t begin, int64_t end, void* writer) noexcept nogil:
    cdef int64_t row
    for row in range(begin, end):
        _write_list(<Writer*>writer, 1, row, (<Writer*>writer).first_row + row)


cdef int64_t _longest_row(list chunks, int64_t length) except -1:
    cdef Chunk chunk
    cdef int64_t row
    for chunk in chunks:
        if chunk.rank > 1 and chunk.axes[1].longest == length:
            for row in range(chunk.axes[1].count):
                if _length(&chunk.axes[1], row) == length:
                    return chunk.first_row + row
    return 0


cdef void _prepare(Writer* writer, Draft draft, const View* extents) noexcept:
    cdef int axis
    cdef bint is_resized
    writer.target, writer.lengths, writer.last_axis = &draft.view, draft.lengths, 1
    writer.pads_left, writer.cuts_left = draft.pads_left, draft.cuts_left
    for axis in range(1, extents.rank):
        is_resized = extents.sizes[axis] != draft.view.sizes[axis] and numel(&draft.view) > 0
        if is_resized or draft.lengths[axis] != NULL:
            writer.last_axis = axis


cdef bint _lies_in(list chunks, TensorBase out) except -1:
    cdef View source, target
    cdef Chunk chunk
    read_view(out, &target)
    for chunk in chunks:
        read_view(chunk.elements, &source)
        if may_overlap(&source, &target):
            return True
    return False


cdef object join_padded(list chunks, int code, Padding padding):
    cdef View extents
    cdef Writer writer
    cdef Chunk chunk
    cdef int64_t uneven_axes = _measure(chunks, code, &extents), work
    cdef int64_t longest_row = _longest_row(chunks, extents.sizes[1] if extents.rank > 1 else 0)
    cdef bint staged = padding.out is not None and _lies_in(chunks, padding.out)
    cdef Draft draft = open_draft(padding, &extents, uneven_axes, longest_row, staged)
    if draft.view.rank == 1:
        draft.values = _concatenated(chunks, &draft.view)
        return draft.finish()
    for chunk in chunks:
        chunk.elements = contiguous_as(chunk.elements, chunk.elements.code)
    _require_range(chunks, draft.view.code, draft)
    _prepare(&writer, draft, &extents)
    for chunk in chunks:
        if chunk.axes[0].longest:
            writer.axes, writer.first_row, writer.code = chunk.axes, chunk.first_row, chunk.elements.code
            writer.elements = chunk.elements.data if chunk.item_count and numel(&draft.view) else NULL
            work = min(chunk.item_count // chunk.axes[0].longest, draft.view.strides[0])
            work = 2 * work * itemsize(writer.code) + WORK_PER_ROW
            run_task(_write_rows, &writer, chunk.axes[0].longest, work)
    return draft.finish()
