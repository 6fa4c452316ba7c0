# cython: wraparound=False
"""The second pass over nested Python data: copies it into the tensor that the first pass measured."""

from cpython.buffer cimport PyBuffer_Release
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport INT64_MAX, int64_t, uint32_t

from ctensor._engine.gradients cimport is_tracked
from ctensor._engine.scalars cimport Scalar, fits, python_number, require_scalar
from ctensor._exchange.buffers cimport hold_row
from ctensor._exchange.dlpack cimport peek_dlpack
from ctensor._exchange.ndarray cimport Row, peek_ndarray_row
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._kernels.copying.ranges cimport convert_checked
from ctensor._pack.casts cimport copy_checked, misfit_error
from ctensor._pack.columns cimport missing_error
from ctensor._pack.lists cimport item_at, items_of, length_of
from ctensor._pack.measure cimport (
    ARRAY, EVEN, MISSING, NUMBER, PADDED, RAGGED, STEPS_PER_CHECK, Node, Outline, measure, open_node,
    place, refuse_change, refuse_depth, spell_missing,
)
from ctensor._pack.numbers cimport Intake, admit_scalars, prepare_intake, store_numbers
from ctensor._pack.padding cimport Draft, open_draft, open_offsets, store_exactly
from ctensor._pack.ragged cimport nest
from ctensor._runtime.dtypes cimport common_code, name_of
from ctensor._runtime.elements cimport INT64, MAX_DIMS, NO_CODE, is_integer, itemsize, prefetch
from ctensor._runtime.layout cimport (
    View, byte_span, checked_numel, copy_layout, insert_axis, numel, remove_axis,
)
from ctensor._runtime.sharing cimport FREE_THREADED
from ctensor._runtime.slices cimport span
from ctensor._runtime.tensor cimport allocate, read_view
from ctensor._runtime.threads cimport RELEASE_GIL_WORK

from ctensor._runtime.errors import RaggedError, ShapeError

cdef enum:
    WRITTEN = 0
    GUESSED_WRONG = 1  # a number does not suit the dtype that the first of each list suggested

cdef enum:
    PREFETCHED_ROWS = 8

cdef struct Target:
    View view
    int size
    Intake intake
    bint guessed
    uint32_t pads_left  # a bit for each axis
    uint32_t cuts_left
    int64_t nbytes
    # For each list of an axis, its padded length, or where it starts among ragged ones. NULL for neither.
    int64_t* by_node[MAX_DIMS]
    int64_t node_counts[MAX_DIMS]
    int last_by_node  # the last axis that has some
    int64_t steps_to_check

# The items of a sequence that are kept, and where the first of them goes.
cdef struct Cut:
    int64_t skipped
    int64_t kept
    int64_t start


cdef inline char* _room(const Target* target, int64_t first, int64_t count) except? NULL:
    """Where these elements of the target lie. The memoryview checks that they all do."""
    cdef char[::1] memory = span(target.view.data, target.nbytes)
    if count == 0:
        return target.view.data
    <void>&memory[(first + count) * target.size - 1]
    return &memory[first * target.size]


cdef inline int _check_signals(Target* target) except -1:
    if target.steps_to_check < 0:
        target.steps_to_check = STEPS_PER_CHECK
        PyErr_CheckSignals()
    return 0


cdef inline int _check_length(Outline outline, int depth, int64_t length) except -1:
    cdef int64_t extent = outline.extents[depth]
    if length != extent and (length > extent or not outline.uneven_axes >> depth & 1):
        refuse_change(outline, depth)
    return 0


cdef inline void _fit(const Target* target, int axis, int64_t length, Cut* cut) noexcept:
    cut.kept = min(length, target.view.sizes[axis])
    cut.skipped = length - cut.kept if target.cuts_left >> axis & 1 else 0
    cut.start = target.view.sizes[axis] - cut.kept if target.pads_left >> axis & 1 else 0


cdef inline int _place_items(
    Outline outline, Target* target, int depth, int64_t position, int64_t length, Cut* cut
) except -1:
    """`position` counts the nodes at this depth, in the order of the target's memory."""
    _check_length(outline, depth, length)
    cut.skipped, cut.kept, cut.start = 0, length, 0
    if outline.mode == PADDED:
        _fit(target, depth, length, cut)
    if target.by_node[depth] == NULL:
        return 0
    cdef int64_t[::1] by_node = span(target.by_node[depth], target.node_counts[depth])
    if outline.mode == PADDED:
        by_node[position] = cut.kept
        return 0
    cut.start = by_node[position]
    if length > outline.totals[depth] - cut.start:
        refuse_change(outline, depth)
    by_node[position + 1] = cut.start + length
    return 0


cdef inline bint _widens(const Target* target, int code) noexcept:
    cdef int guess = target.view.code
    return target.guessed and code != guess and common_code(guess, code) != guess


cdef inline void _admit_scalars(Outline outline, Target* target) noexcept:
    if outline.scalar_type is not None and not _widens(target, outline.scalar_code):
        admit_scalars(&target.intake, <PyTypeObject*>outline.scalar_type, outline.scalar_code)


cdef inline bint _copy_row(
    const Target* target, char* data, const char* source, int code, int64_t count
) noexcept:
    """False if a value does not fit."""
    if code != target.view.code:
        return convert_checked(data, target.view.code, source, code, count) == count
    copy_bytes(data, source, count * target.size)
    return True


cdef int _write_number(Outline outline, Target* target, const Node* node, int depth, int64_t at) except -1:
    cdef int code = target.view.code
    if depth != outline.rank:
        refuse_change(outline, depth)
    if _widens(target, node.number.own_code):
        return GUESSED_WRONG
    # As in PyTorch, a float that is too large for a float dtype becomes infinite.
    if is_integer(code) and not fits(&node.number, code):
        if target.guessed:
            return GUESSED_WRONG
        value = python_number(<char*>&node.number.value, node.number.code)
        raise OverflowError(f"{place(outline, depth)} is {value}, which does not fit {name_of(code)}")
    convert(_room(target, at, 1), code, <char*>&node.number.value, node.number.code, 1)
    _admit_scalars(outline, target)
    return WRITTEN


cdef int _write_missing(
    Outline outline, Target* target, object item, int depth, int64_t at, int64_t position
) except -1:
    cdef Scalar number
    cdef Cut cut
    if depth == outline.rank:
        require_scalar(outline.null_value, &number, "null_value")
        try:
            store_exactly(&number, _room(target, at, 1), target.view.code, "null_value")
        except (OverflowError, ValueError):
            if target.guessed:
                return GUESSED_WRONG
            raise
    elif outline.mode != EVEN and depth <= outline.last_free_axis:
        _place_items(outline, target, depth, position, 0, &cut)
    else:
        raise missing_error(place(outline, depth), spell_missing(item), True)
    return WRITTEN


cdef int _record_lengths(Target* target, const Cut* cuts, int depth, int64_t first, int64_t count) except -1:
    """For the inner axes of an array, which are even in it but not across the batch."""
    cdef int64_t position, width = target.view.sizes[depth]
    cdef int64_t[::1] lengths = span(target.by_node[depth], target.node_counts[depth])
    for position in range(first, first + count):
        if target.by_node[depth] != NULL:
            lengths[position] = cuts.kept
        if depth < target.last_by_node and cuts.kept:
            _record_lengths(target, cuts + 1, depth + 1, position * width + cuts.start, cuts.kept)
    return 0


cdef object _misfit_in_array(
    Outline outline, int depth, const View* source, const Cut* cuts, int64_t misfit, int code
):
    """`source` is what is kept of the array."""
    cdef int64_t rest = misfit
    cdef int axis
    for axis in range(source.rank - 1, -1, -1):
        outline.path[depth + axis] = cuts[axis].skipped + rest % source.sizes[axis]
        rest //= source.sizes[axis]
    return misfit_error(place(outline, depth + source.rank), source, misfit, code)


cdef int _write_rows_of_array(
    Outline outline, Target* target, const View* source, int depth, int64_t position
) except -1:
    """For an array that holds lists which are placed one by one."""
    cdef View row
    cdef Cut cut
    cdef int64_t i
    _place_items(outline, target, depth, position, source.sizes[0], &cut)
    for i in range(source.sizes[0]):
        copy_layout(&row, source)
        remove_axis(&row, 0)
        row.data += i * source.strides[0] * itemsize(source.code)
        outline.path[depth] = i
        _write_array(outline, target, &row, depth + 1, i * target.view.strides[depth], cut.start + i)
        _check_signals(target)
    return WRITTEN


cdef int _write_array(
    Outline outline, Target* target, View* source, int depth, int64_t at, int64_t position
) except -1:
    cdef Cut cuts[MAX_DIMS]
    cdef View part
    cdef int64_t reach = 1
    cdef int axis, spare_axes = outline.rank - depth - source.rank
    if spare_axes < 0 or (spare_axes and source.sizes[source.rank - 1]):
        refuse_change(outline, depth)
    if numel(source) and _widens(target, source.code):
        return GUESSED_WRONG
    if (depth == 0 and outline.mode != EVEN) or (depth < target.last_by_node and outline.mode == RAGGED):
        return _write_rows_of_array(outline, target, source, depth, position)
    _place_items(outline, target, depth, position, source.sizes[0], cuts)
    part.code, part.rank = target.view.code, source.rank
    for axis in range(source.rank):
        if axis:
            _check_length(outline, depth + axis, source.sizes[axis])
            _fit(target, depth + axis, source.sizes[axis], &cuts[axis])
        part.sizes[axis] = source.sizes[axis] = cuts[axis].kept
        part.strides[axis] = target.view.strides[depth + axis]
        at += cuts[axis].start * part.strides[axis]
        reach += (cuts[axis].kept - 1) * part.strides[axis]
        source.data += cuts[axis].skipped * source.strides[axis] * itemsize(source.code)
    target.steps_to_check -= cuts[0].kept + 1
    if source.rank == 1 and source.strides[0] == 1 and cuts[0].kept * target.size < RELEASE_GIL_WORK:
        if _copy_row(target, _room(target, at, cuts[0].kept), source.data, source.code, cuts[0].kept):
            return WRITTEN
    target.steps_to_check -= numel(&part)
    if depth < target.last_by_node:
        position = position * target.view.sizes[depth] + cuts[0].start
        _record_lengths(target, cuts + 1, depth + 1, position, cuts[0].kept)
    part.data = _room(target, at, reach if numel(&part) else 0)
    cdef int64_t misfit = copy_checked(&part, source)
    if misfit >= 0:
        raise _misfit_in_array(outline, depth, source, cuts, misfit, part.code)
    return WRITTEN


cdef int64_t _write_plain_rows(
    Outline outline, Target* target, object rows, int64_t first, int64_t count, int depth, int64_t at,
    int64_t position,
) except -1:
    """The usual innermost rows, without the calls of the general path. Returns how many it wrote."""
    cdef int64_t i, length = length_of(rows), step = target.view.strides[depth - 1]
    cdef Cut cut
    cdef Row array
    cdef char* data
    cdef int size = target.size
    cdef char[::1] memory = span(target.view.data, target.nbytes)
    for i in range(count):
        if length_of(rows) != length:  # another library's tensor may run any code
            return i
        if not FREE_THREADED and i + PREFETCHED_ROWS < count:
            prefetch(items_of(rows)[first + i + PREFETCHED_ROWS])
        outline.path[depth - 1] = first + i
        row = item_at(rows, first + i)
        if type(row) is list or type(row) is tuple or type(row) is outline.list_type:
            array.length, array.code = length_of(row), NO_CODE
        elif type(row) is outline.buffer_type:
            if not _write_buffer(outline, target, row, depth, at, position + i):
                return i
            at += step
            _check_signals(target)
            continue
        elif not (
            peek_ndarray_row(<PyObject*>row, &array) if type(row) is outline.array_type
            else _peek_tensor_row(outline, row, &array)
        ) or _widens(target, array.code):
            return i
        _place_items(outline, target, depth, position + i, array.length, &cut)
        if cut.kept:
            <void>&memory[(at + cut.start + cut.kept) * size - 1]
            data = &memory[(at + cut.start) * size]
            if array.code == NO_CODE:
                if store_numbers(&target.intake, data, row, cut.skipped, cut.kept) < cut.kept:
                    return i
            elif cut.kept * size >= RELEASE_GIL_WORK or not _copy_row(
                target, data, array.data + cut.skipped * itemsize(array.code), array.code, cut.kept
            ):
                return i
        at += step
        target.steps_to_check -= cut.kept + 1
        if target.steps_to_check < 0:
            return i + 1
    return count


cdef bint _write_buffer(
    Outline outline, Target* target, object item, int depth, int64_t at, int64_t position
) except -1:
    """A row such as `bytes` or an `array.array`, without a tensor on it. False if it needs a closer look."""
    cdef Py_buffer buffer
    cdef Row row
    cdef View view
    if not hold_row(item, &buffer, &row):
        return False
    view.data, view.code, view.rank, view.sizes[0], view.strides[0] = row.data, row.code, 1, row.length, 1
    try:
        return _write_array(outline, target, &view, depth, at, position) == WRITTEN
    finally:
        PyBuffer_Release(&buffer)


cdef bint _peek_tensor_row(Outline outline, object item, Row* row) except -1:
    cdef View view
    if type(item) is outline.exchange_type:
        if not outline.drops_gradients and is_tracked(item):
            return False
        if not peek_dlpack(outline.describe, item, &view) or view.rank != 1 or view.sizes[0] < 2:
            return False  # a single element may be lazy
    elif isinstance(item, TensorBase):
        read_view(<TensorBase>item, &view)
    else:
        return False
    if view.rank != 1 or view.strides[0] != 1:
        return False
    row[0] = Row(view.data, view.sizes[0], view.code)
    return True


cdef int _write_sequence(
    Outline outline, Target* target, object items, int depth, int64_t at, int64_t position
) except -1:
    cdef Cut cut
    cdef int64_t length = length_of(items), i = 0, step = target.view.strides[depth]
    cdef int outcome
    _place_items(outline, target, depth, position, length, &cut)
    at += cut.start * step
    position = position * target.view.sizes[depth] + cut.start
    target.steps_to_check -= cut.kept + 1
    while i < cut.kept:
        if depth + 1 == outline.rank:
            i += store_numbers(
                &target.intake, _room(target, at + i, cut.kept - i), items, cut.skipped + i, cut.kept - i
            )
        elif depth + 2 == outline.rank:
            i += _write_plain_rows(
                outline, target, items, cut.skipped + i, cut.kept - i, depth + 1, at + i * step,
                position + i,
            )
            if length_of(items) != length:
                refuse_change(outline, depth)
        if i == cut.kept:
            break
        outline.path[depth] = cut.skipped + i
        child = item_at(items, cut.skipped + i)
        if type(child) is list and outline.resolved is None and depth + 1 < outline.rank:
            outcome = _write_sequence(outline, target, child, depth + 1, at + i * step, position + i)
        else:
            outcome = _write(outline, target, child, depth + 1, at + i * step, position + i)
        child = None  # may run a finaliser
        if outcome == GUESSED_WRONG:
            return outcome
        _check_signals(target)
        if length_of(items) != length:
            refuse_change(outline, depth)
        i += 1
    return WRITTEN


cdef int _write(
    Outline outline, Target* target, object item, int depth, int64_t at, int64_t position
) except -1:
    cdef Node node
    content = open_node(outline, item, depth, &node)
    target.steps_to_check -= 1
    if node.kind == NUMBER:
        return _write_number(outline, target, &node, depth, at)
    if node.kind == MISSING:
        return _write_missing(outline, target, item, depth, at, position)
    if depth == outline.rank:
        refuse_depth(outline, depth, False)
    if node.kind == ARRAY:
        return _write_array(outline, target, &node.view, depth, at, position)
    return _write_sequence(outline, target, content, depth, at, position)


cdef void _prepare(Outline outline, Target* target, int64_t elements) noexcept:
    cdef int axis
    target.size, target.steps_to_check = itemsize(target.view.code), STEPS_PER_CHECK
    target.nbytes = elements * target.size
    target.guessed = outline.asked_code == NO_CODE and not outline.reads_all_numbers
    prepare_intake(&target.intake, target.view.code, target.guessed)
    _admit_scalars(outline, target)
    target.last_by_node, target.pads_left, target.cuts_left = 0, 0, 0
    for axis in range(target.view.rank):
        target.by_node[axis] = NULL


cdef bint _try_writing(Outline outline, Target* target, object data) except -1:
    """If the dtype was guessed wrong, the next outline reads every number, and cannot be."""
    outline.reads_all_numbers = True
    return _write(outline, target, data, 0, 0, 0) == WRITTEN


cdef TensorBase _try_even(Outline outline, object data):
    """None if a full outline must come first."""
    cdef Target target
    measure(outline, data, &target.view)
    if outline.first_only and (outline.missing_depths or checked_numel(&target.view) == 0):
        return None
    cdef TensorBase result = allocate(&target.view)
    _prepare(outline, &target, numel(&target.view))
    return result if _try_writing(outline, &target, data) else None


cdef TensorBase pack_even(Outline outline, object data):
    """Even data has the shape of its first items, so one pass both checks and copies it."""
    cdef TensorBase result
    cdef View unused
    outline.first_only = True
    try:
        result = _try_even(outline, data)
    except (ShapeError, MemoryError) as error:
        if not isinstance(error, RaggedError):
            outline.first_only = outline.reads_all_numbers = False
            measure(outline, data, &unused)  # if the data is uneven, that is the cause to name
        raise
    outline.first_only = False
    while result is None:
        result = _try_even(outline, data)
    return result


cdef object pack_padded(Outline outline, object data, Padding padding):
    cdef Target target
    cdef View out
    cdef Draft draft
    cdef int64_t low, high, nodes
    cdef int axis
    outline.padding, outline.shortest_cut = padding, padding.shortest_cut
    if padding.out is not None:
        read_view(padding.out, &out)
        byte_span(&out, &low, &high)
        outline.out_start, outline.out_end, outline.asked_code = out.data + low, out.data + high, out.code
        prepare_intake(&outline.out_intake, out.code, False)
    while True:
        measure(outline, data, &target.view)
        try:
            draft = open_draft(
                padding, &target.view, outline.uneven_axes, outline.longest_row, outline.spares_out
            )
        except (OverflowError, ValueError) as error:
            if isinstance(error, ShapeError) or outline.reads_all_numbers or outline.asked_code != NO_CODE:
                raise
            outline.reads_all_numbers = True  # `pad_value` may fit the true dtype, and not the guess
            continue
        copy_layout(&target.view, &draft.view)
        _prepare(outline, &target, numel(&target.view))
        target.pads_left, target.cuts_left, nodes = draft.pads_left, draft.cuts_left, 1
        for axis in range(1, target.view.rank):
            nodes *= target.view.sizes[axis - 1]
            target.by_node[axis], target.node_counts[axis] = draft.lengths[axis], nodes
            if draft.lengths[axis] != NULL:
                target.last_by_node = axis
        if _try_writing(outline, &target, data):
            return draft.finish()
        draft = None


cdef TensorBase _open_axis(Outline outline, Target* target, int axis):
    """Zeros for the offsets of the lists of an uneven axis."""
    cdef View view
    view.code, view.rank, view.sizes[0] = INT64, 1, min(outline.totals[axis - 1], INT64_MAX - 1) + 1
    cdef TensorBase offsets = allocate(&view, True)
    target.by_node[axis], target.node_counts[axis] = <int64_t*>view.data, view.sizes[0]
    return offsets


cdef tuple pack_ragged(Outline outline, object data):
    """The items of axis 1 end to end, and the int64 offsets between the rows.

    All axes up to the last uneven one get offsets, so the items may be ragged rows again.
    """
    cdef Target target
    cdef int axis, _axis, last
    cdef int64_t elements
    cdef list fences
    while True:
        measure(outline, data, &target.view)
        if outline.rank < 2:
            offsets = open_offsets(&target.view)
            return allocate(&target.view), offsets
        last = 1
        while outline.uneven_axes >> last + 1:
            last += 1
        for _axis in range(last):
            remove_axis(&target.view, 0)
        target.view.sizes[0] = outline.totals[last]
        values, elements = allocate(&target.view), numel(&target.view)
        for _axis in range(last):
            insert_axis(&target.view, 0, 0, 0)  # each list is placed by its offset alone
        _prepare(outline, &target, elements)
        target.last_by_node, fences = last, [None]
        for axis in range(1, last + 1):
            fences.append(_open_axis(outline, &target, axis))
        if _try_writing(outline, &target, data):
            break
        values = None
    for axis in range(last, 0, -1):
        if target.by_node[axis][outline.totals[axis - 1]] != outline.totals[axis]:
            refuse_change(outline, 0)
        if axis > 1:
            values = nest(values, fences[axis])
    return values, fences[1]
