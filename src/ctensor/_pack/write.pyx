"""The second pass over nested Python data: copies it into the tensor that the first pass measured."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int64_t, uint32_t

from ctensor._engine.scalars cimport Scalar, fits, python_number, require_scalar
from ctensor._exchange.dlpack cimport peek_dlpack
from ctensor._exchange.ndarray cimport Row, peek_ndarray_row
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._kernels.copying.ranges cimport convert_checked
from ctensor._pack.casts cimport copy_checked, misfit_error
from ctensor._pack.columns cimport missing_error
from ctensor._pack.lists cimport item_at, items_of, length_of
from ctensor._pack.measure cimport (
    ARRAY, EVEN, MISSING, NUMBER, PADDED, RAGGED, STEPS_PER_CHECK, Node, Outline, measure, new_outline,
    open_node, place, refuse_change, refuse_depth, spell_missing,
)
from ctensor._pack.numbers cimport Intake, admit_scalars, prepare_intake, store_numbers
from ctensor._pack.padding cimport Draft, open_draft, open_offsets, store_exactly
from ctensor._runtime.dtypes cimport common_code, name_of
from ctensor._runtime.elements cimport MAX_DIMS, NO_CODE, is_integer, itemsize, prefetch
from ctensor._runtime.layout cimport (
    View, byte_span, checked_numel, copy_layout, insert_axis, numel, remove_axis,
)
from ctensor._runtime.sharing cimport FREE_THREADED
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
    int64_t* lengths[MAX_DIMS]  # NULL where an axis has none
    int last_lengths  # the last axis that has some
    int64_t* offsets  # of ragged rows
    int64_t steps_to_check

# The items of a sequence that are kept, and where the first of them goes.
cdef struct Span:
    int64_t skipped
    int64_t kept
    int64_t start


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


cdef inline void _fit(const Target* target, int axis, int64_t length, Span* span) noexcept:
    span.kept = min(length, target.view.sizes[axis])
    span.skipped = length - span.kept if target.cuts_left >> axis & 1 else 0
    span.start = target.view.sizes[axis] - span.kept if target.pads_left >> axis & 1 else 0


cdef inline int _place_items(
    Outline outline, Target* target, int depth, int64_t position, int64_t length, Span* span
) except -1:
    """`position` counts the nodes at this depth, in the order of the target's memory."""
    _check_length(outline, depth, length)
    span.skipped, span.kept, span.start = 0, length, 0
    if outline.mode == PADDED:
        _fit(target, depth, length, span)
        if target.lengths[depth] != NULL:
            target.lengths[depth][position] = span.kept
    elif depth == 1 and outline.mode == RAGGED:
        span.start = target.offsets[position]
        if length > target.view.sizes[1] - span.start:
            refuse_change(outline, depth)
        target.offsets[position + 1] = span.start + length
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


cdef int _write_number(
    Outline outline, Target* target, const Node* node, int depth, char* element
) except -1:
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
    convert(element, code, <char*>&node.number.value, node.number.code, 1)
    _admit_scalars(outline, target)
    return WRITTEN


cdef int _write_missing(
    Outline outline, Target* target, object item, int depth, char* data, int64_t position
) except -1:
    cdef Scalar number
    cdef Span span
    if depth == outline.rank:
        require_scalar(outline.null_value, &number, "null_value")
        try:
            store_exactly(&number, data, target.view.code, "null_value")
        except (OverflowError, ValueError):
            if target.guessed:
                return GUESSED_WRONG
            raise
    elif outline.mode == PADDED or (outline.mode == RAGGED and depth == 1):
        _place_items(outline, target, depth, position, 0, &span)
    else:
        raise missing_error(place(outline, depth), spell_missing(item), True)
    return WRITTEN


cdef void _record_lengths(
    Target* target, const Span* spans, int depth, int64_t first, int64_t count
) noexcept:
    """For the inner axes of an array, which are even in it but not across the batch."""
    cdef int64_t position, width = target.view.sizes[depth]
    for position in range(first, first + count):
        if target.lengths[depth] != NULL:
            target.lengths[depth][position] = spans.kept
        if depth < target.last_lengths and spans.kept:
            _record_lengths(target, spans + 1, depth + 1, position * width + spans.start, spans.kept)


cdef object _misfit_in_array(
    Outline outline, int depth, const View* source, const Span* spans, int64_t misfit, int code
):
    """`source` is what is kept of the array."""
    cdef int64_t rest = misfit
    cdef int axis
    for axis in range(source.rank - 1, -1, -1):
        outline.path[depth + axis] = spans[axis].skipped + rest % source.sizes[axis]
        rest //= source.sizes[axis]
    return misfit_error(place(outline, depth + source.rank), source, misfit, code)


cdef int _write_rows_of_array(Outline outline, Target* target, const View* source) except -1:
    cdef View row
    cdef int64_t i, step = target.view.strides[0] * target.size
    _check_length(outline, 0, source.sizes[0])
    for i in range(source.sizes[0]):
        copy_layout(&row, source)
        remove_axis(&row, 0)
        row.data += i * source.strides[0] * itemsize(source.code)
        outline.path[0] = i
        _write_array(outline, target, &row, 1, target.view.data + i * step, i)
        _check_signals(target)
    return WRITTEN


cdef int _write_array(
    Outline outline, Target* target, View* source, int depth, char* data, int64_t position
) except -1:
    cdef Span spans[MAX_DIMS]
    cdef View part
    cdef int axis, spare_axes = outline.rank - depth - source.rank
    if spare_axes < 0 or (spare_axes and source.sizes[source.rank - 1]):
        refuse_change(outline, depth)
    if numel(source) and _widens(target, source.code):
        return GUESSED_WRONG
    if depth == 0 and outline.mode != EVEN:
        return _write_rows_of_array(outline, target, source)
    _place_items(outline, target, depth, position, source.sizes[0], spans)
    part.data, part.code, part.rank = data, target.view.code, source.rank
    for axis in range(source.rank):
        if axis:
            _check_length(outline, depth + axis, source.sizes[axis])
            _fit(target, depth + axis, source.sizes[axis], &spans[axis])
        part.sizes[axis] = source.sizes[axis] = spans[axis].kept
        part.strides[axis] = target.view.strides[depth + axis]
        part.data += spans[axis].start * part.strides[axis] * target.size
        source.data += spans[axis].skipped * source.strides[axis] * itemsize(source.code)
    target.steps_to_check -= spans[0].kept + 1
    if source.rank == 1 and source.strides[0] == 1 and spans[0].kept * target.size < RELEASE_GIL_WORK:
        if _copy_row(target, part.data, source.data, source.code, spans[0].kept):
            return WRITTEN
    target.steps_to_check -= numel(&part)
    if depth < target.last_lengths:
        position = position * target.view.sizes[depth] + spans[0].start
        _record_lengths(target, spans + 1, depth + 1, position, spans[0].kept)
    cdef int64_t misfit = copy_checked(&part, source)
    if misfit >= 0:
        raise _misfit_in_array(outline, depth, source, spans, misfit, part.code)
    return WRITTEN


cdef int64_t _write_plain_rows(
    Outline outline, Target* target, object rows, int64_t first, int64_t count, int depth, char* data,
    int64_t position,
) except -1:
    """The usual innermost rows, without the calls of the general path. Returns how many it wrote."""
    cdef int64_t i, length = length_of(rows), step = target.view.strides[depth - 1] * target.size
    cdef Span span
    cdef Row array
    for i in range(count):
        if length_of(rows) != length:  # another library's tensor may run any code
            return i
        if not FREE_THREADED and i + PREFETCHED_ROWS < count:
            prefetch(items_of(rows)[first + i + PREFETCHED_ROWS])
        outline.path[depth - 1] = first + i
        row = item_at(rows, first + i)
        if type(row) is list or type(row) is tuple:
            _place_items(outline, target, depth, position + i, length_of(row), &span)
            if span.kept != store_numbers(
                &target.intake, data + span.start * target.size, row, span.skipped, span.kept
            ):
                return i
        elif _peek_row(outline, row, &array) and not _widens(target, array.code):
            _place_items(outline, target, depth, position + i, array.length, &span)
            if span.kept * target.size >= RELEASE_GIL_WORK:
                return i
            array.data += span.skipped * itemsize(array.code)
            if not _copy_row(target, data + span.start * target.size, array.data, array.code, span.kept):
                return i
        else:
            return i
        data += step
        target.steps_to_check -= span.kept + 1
        if target.steps_to_check < 0:
            return i + 1
    return count


cdef inline bint _peek_row(Outline outline, object item, Row* row) except -1:
    cdef View view
    if type(item) is outline.array_type:
        return peek_ndarray_row(<PyObject*>item, row)
    if type(item) is outline.exchange_type:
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
    Outline outline, Target* target, object items, int depth, char* data, int64_t position
) except -1:
    cdef Span span
    cdef int64_t length = length_of(items), i = 0, step = target.view.strides[depth] * target.size
    cdef int outcome
    _place_items(outline, target, depth, position, length, &span)
    data += span.start * step
    position = position * target.view.sizes[depth] + span.start
    target.steps_to_check -= span.kept + 1
    while i < span.kept:
        if depth + 1 == outline.rank:
            i += store_numbers(&target.intake, data + i * step, items, span.skipped + i, span.kept - i)
        elif depth + 2 == outline.rank:
            i += _write_plain_rows(
                outline, target, items, span.skipped + i, span.kept - i, depth + 1, data + i * step,
                position + i,
            )
            if length_of(items) != length:
                refuse_change(outline, depth)
        if i == span.kept:
            break
        outline.path[depth] = span.skipped + i
        child = item_at(items, span.skipped + i)
        if type(child) is list and outline.resolved is None and depth + 1 < outline.rank:
            outcome = _write_sequence(outline, target, child, depth + 1, data + i * step, position + i)
        else:
            outcome = _write(outline, target, child, depth + 1, data + i * step, position + i)
        child = None  # may run a finaliser
        if outcome == GUESSED_WRONG:
            return outcome
        _check_signals(target)
        if length_of(items) != length:
            refuse_change(outline, depth)
        i += 1
    return WRITTEN


cdef int _write(
    Outline outline, Target* target, object item, int depth, char* data, int64_t position
) except -1:
    cdef Node node
    content = open_node(outline, item, depth, &node)
    target.steps_to_check -= 1
    if node.kind == NUMBER:
        return _write_number(outline, target, &node, depth, data)
    if node.kind == MISSING:
        return _write_missing(outline, target, item, depth, data, position)
    if depth == outline.rank:
        refuse_depth(outline, depth, False)
    if node.kind == ARRAY:
        return _write_array(outline, target, &node.view, depth, data, position)
    return _write_sequence(outline, target, content, depth, data, position)


cdef void _prepare(Outline outline, Target* target) noexcept:
    cdef int axis
    target.size, target.steps_to_check = itemsize(target.view.code), STEPS_PER_CHECK
    target.guessed = outline.asked_code == NO_CODE and not outline.reads_all_numbers
    prepare_intake(&target.intake, target.view.code, target.guessed)
    _admit_scalars(outline, target)
    target.last_lengths, target.pads_left, target.cuts_left = 0, 0, 0
    for axis in range(target.view.rank):
        target.lengths[axis] = NULL


cdef bint _try_writing(Outline outline, Target* target, object data) except -1:
    """If the dtype was guessed wrong, the next outline reads every number, and cannot be."""
    outline.reads_all_numbers = True
    return _write(outline, target, data, 0, target.view.data, 0) == WRITTEN


cdef TensorBase _try_even(Outline outline, object data):
    """None if a full outline must come first."""
    cdef Target target
    measure(outline, data, &target.view)
    if outline.first_only and (outline.missing_depths or checked_numel(&target.view) == 0):
        return None
    cdef TensorBase result = allocate(&target.view)
    _prepare(outline, &target)
    return result if _try_writing(outline, &target, data) else None


cdef TensorBase pack_even(object data, int code, object null_value):
    """Even data has the shape of its first items, so one pass both checks and copies it."""
    cdef Outline outline = new_outline(EVEN, code, null_value)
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


cdef object pack_padded(object data, int code, Padding padding, object null_value):
    cdef Outline outline = new_outline(PADDED, code, null_value)
    cdef Target target
    cdef View out
    cdef Draft draft
    cdef int64_t low, high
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
        _prepare(outline, &target)
        target.pads_left, target.cuts_left = draft.pads_left, draft.cuts_left
        for axis in range(1, target.view.rank):
            if draft.lengths[axis] != NULL:
                target.lengths[axis], target.last_lengths = draft.lengths[axis], axis
        if _try_writing(outline, &target, data):
            return draft.finish()
        draft = None


cdef tuple pack_ragged(object data, int code, object null_value):
    """The rows end to end, and the int64 offsets between them."""
    cdef Outline outline = new_outline(RAGGED, code, null_value)
    cdef Target target
    while True:
        measure(outline, data, &target.view)
        offsets = open_offsets(&target.view)
        target.view.sizes[0], target.offsets = outline.total_length, <int64_t*>offsets.data
        values = allocate(&target.view)
        if outline.rank == 1:
            return values, offsets
        insert_axis(&target.view, 0, outline.extents[0], 0)  # each row is placed by its offset
        _prepare(outline, &target)
        if _try_writing(outline, &target, data):
            if target.offsets[outline.extents[0]] != outline.total_length:
                refuse_change(outline, 0)
            return values, offsets
        values = None
