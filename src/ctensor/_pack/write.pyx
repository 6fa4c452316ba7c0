"""The second pass over nested Python data: copies it into the tensor that the scan measured."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int64_t

from ctensor._engine.copying cimport copy_elements
from ctensor._engine.scalars cimport fits, python_number
from ctensor._exchange.dlpack cimport peek_dlpack
from ctensor._exchange.ndarray cimport Row, peek_ndarray_row
from ctensor._kernels.cast cimport convert
from ctensor._kernels.move cimport copy_bytes
from ctensor._pack.fill cimport Filler, fill_bytes, prepare_filler
from ctensor._pack.measure cimport (
    ARRAY, EVEN, NUMBER, PADDED, RAGGED, STEPS_PER_CHECK, Node, Scan, items_of, length_of, measure, new_scan,
    open_node, place, refuse_depth,
)
from ctensor._pack.numbers cimport Intake, admit_scalars, prepare_intake, store_numbers
from ctensor._pack.padding cimport Frame
from ctensor._runtime.dtypes cimport common_code, dtype_of, name_of
from ctensor._runtime.elements cimport FLOAT32, INT64, MAX_DIMS, NO_CODE, is_integer, itemsize, prefetch
from ctensor._runtime.layout cimport (
    View, byte_span, checked_numel, copy_layout, insert_axis, numel, remove_axis, shape_of,
)
from ctensor._runtime.tensor cimport allocate, read_view
from ctensor._runtime.threads cimport RELEASE_GIL_WORK

from ctensor._runtime.errors import RaggedError, ShapeError

cdef enum:
    WRITTEN = 0
    GUESSED_WRONG = 1  # a number does not suit the dtype that the first of each list suggested

cdef enum:
    PREFETCHED_ROWS = 8
    WIDEST_FILLED_ROW = 4096  # in bytes; wider ones are better padded by `finish`, without the GIL

cdef struct Target:
    View view
    int size
    Intake intake
    bint guessed
    bint pads_left
    bint cuts_left
    Filler* filler  # to pad each row as it is placed, or NULL
    int64_t* lengths[MAX_DIMS]  # NULL where an axis has none
    int last_lengths  # the last axis that has some
    int64_t* offsets  # of ragged rows
    int64_t steps_to_check

# The items of a sequence that are kept, and where the first of them goes.
cdef struct Span:
    int64_t skipped
    int64_t kept
    int64_t start


cdef int _refuse_change(Scan scan, int depth) except -1:
    raise ShapeError(f"{place(scan, depth)} changed while it was read")


cdef inline int _check_signals(Target* target) except -1:
    if target.steps_to_check < 0:
        target.steps_to_check = STEPS_PER_CHECK
        PyErr_CheckSignals()
    return 0


cdef inline int _check_length(Scan scan, int depth, int64_t length) except -1:
    if length != scan.extents[depth] and (length > scan.extents[depth] or not scan.uneven_axes >> depth & 1):
        _refuse_change(scan, depth)
    return 0


cdef inline void _pad_row(const Target* target, int64_t row, int64_t length) noexcept:
    cdef int64_t width = target.view.sizes[1], first = row * width + (0 if target.pads_left else length)
    fill_bytes(target.filler, target.view.data + first * target.size, (width - length) * target.size)


cdef inline int _place_items(
    Scan scan, Target* target, int depth, int64_t position, int64_t length, Span* span
) except -1:
    """`position` counts the nodes at this depth, in the order of the target's memory."""
    _check_length(scan, depth, length)
    span.skipped, span.kept, span.start = 0, length, 0
    if depth == 1 and scan.mode == PADDED:
        span.kept = min(length, target.view.sizes[1])
        span.skipped = length - span.kept if target.cuts_left else 0
        span.start = target.view.sizes[1] - span.kept if target.pads_left else 0
        if target.filler != NULL:
            _pad_row(target, position, span.kept)
    elif depth == 1 and scan.mode == RAGGED:
        span.start = target.offsets[position]
        if length > target.view.sizes[1] - span.start:
            _refuse_change(scan, depth)
        target.offsets[position + 1] = span.start + length
    if target.lengths[depth] != NULL:
        target.lengths[depth][position] = span.kept
    return 0


cdef inline bint _widens(const Target* target, int code) noexcept:
    cdef int guess = target.view.code
    return target.guessed and code != guess and common_code(guess, code) != guess


cdef inline void _admit_scalars(Scan scan, Target* target) noexcept:
    if scan.scalar_type is not None and not _widens(target, scan.scalar_code):
        admit_scalars(&target.intake, <PyTypeObject*>scan.scalar_type, scan.scalar_code)


cdef inline void _copy_row(
    const Target* target, char* data, const char* source, int code, int64_t count
) noexcept:
    if code == target.view.code:
        copy_bytes(data, source, count * target.size)
    else:
        convert(data, target.view.code, source, code, count)


cdef int _write_number(Scan scan, Target* target, const Node* node, int depth, char* element) except -1:
    cdef int code = target.view.code
    if depth != scan.rank:
        _refuse_change(scan, depth)
    if _widens(target, node.number.own_code):
        return GUESSED_WRONG
    # As in PyTorch, a float that is too large for a float dtype becomes infinite.
    if is_integer(code) and not fits(&node.number, code):
        if target.guessed:
            return GUESSED_WRONG
        value = python_number(<char*>&node.number.value, node.number.code)
        raise OverflowError(f"{place(scan, depth)} is {value}, which does not fit {name_of(code)}")
    convert(element, code, <char*>&node.number.value, node.number.code, 1)
    _admit_scalars(scan, target)
    return WRITTEN


cdef void _record_lengths(
    Scan scan, Target* target, const int64_t* sizes, int depth, int64_t first, int64_t count
) noexcept:
    """For the inner axes of an array, which are even in it but not across the batch."""
    cdef int64_t position
    for position in range(first, first + count):
        if target.lengths[depth] != NULL:
            target.lengths[depth][position] = sizes[0]
        if depth < target.last_lengths:
            _record_lengths(scan, target, sizes + 1, depth + 1, position * target.view.sizes[depth], sizes[0])


cdef int _write_rows_of_array(Scan scan, Target* target, const View* source) except -1:
    cdef View row
    cdef int64_t i
    _check_length(scan, 0, source.sizes[0])
    for i in range(source.sizes[0]):
        copy_layout(&row, source)
        remove_axis(&row, 0)
        row.data += i * source.strides[0] * itemsize(source.code)
        scan.path[0] = i
        _write_array(scan, target, &row, 1, target.view.data + i * target.view.strides[0] * target.size, i)
        _check_signals(target)
    return WRITTEN


cdef int _write_array(
    Scan scan, Target* target, View* source, int depth, char* data, int64_t position
) except -1:
    cdef Span span
    cdef View part
    cdef int axis
    if depth + source.rank != scan.rank:
        _refuse_change(scan, depth)
    if _widens(target, source.code):
        return GUESSED_WRONG
    if depth == 0 and scan.mode != EVEN:
        return _write_rows_of_array(scan, target, source)
    _place_items(scan, target, depth, position, source.sizes[0], &span)
    source.data += span.skipped * source.strides[0] * itemsize(source.code)
    source.sizes[0] = span.kept
    data += span.start * target.view.strides[depth] * target.size
    target.steps_to_check -= span.kept + 1
    if source.rank == 1 and source.strides[0] == 1 and span.kept * target.size < RELEASE_GIL_WORK:
        _copy_row(target, data, source.data, source.code, span.kept)
        return WRITTEN
    part.data, part.code, part.rank = data, target.view.code, source.rank
    for axis in range(source.rank):
        if axis:
            _check_length(scan, depth + axis, source.sizes[axis])
        part.sizes[axis], part.strides[axis] = source.sizes[axis], target.view.strides[depth + axis]
    target.steps_to_check -= numel(&part)
    if depth < target.last_lengths:
        _record_lengths(
            scan, target, source.sizes + 1, depth + 1,
            position * target.view.sizes[depth] + span.start, span.kept
        )
    copy_elements(&part, source)
    return WRITTEN


cdef int64_t _write_plain_rows(
    Scan scan, Target* target, object rows, int64_t first, int64_t count, int depth, char* data,
    int64_t position,
) except -1:
    """The usual innermost rows, without the calls of the general path. Returns how many it wrote."""
    cdef int64_t i, length = length_of(rows), step = target.view.strides[depth - 1] * target.size
    cdef Span span
    cdef Row array
    for i in range(count):
        if length_of(rows) != length:  # another library's tensor may run any code
            return i
        if i + PREFETCHED_ROWS < count:
            prefetch(items_of(rows)[first + i + PREFETCHED_ROWS])
        scan.path[depth - 1] = first + i
        row = <object>items_of(rows)[first + i]
        if type(row) is list or type(row) is tuple:
            _place_items(scan, target, depth, position + i, length_of(row), &span)
            if span.kept != store_numbers(
                &target.intake, data + span.start * target.size, items_of(row) + span.skipped, span.kept
            ):
                return i
        elif _peek_row(scan, row, &array) and not _widens(target, array.code):
            _place_items(scan, target, depth, position + i, array.length, &span)
            if span.kept * target.size >= RELEASE_GIL_WORK:
                return i
            array.data += span.skipped * itemsize(array.code)
            _copy_row(target, data + span.start * target.size, array.data, array.code, span.kept)
        else:
            return i
        data += step
        target.steps_to_check -= span.kept + 1
        if target.steps_to_check < 0:
            return i + 1
    return count


cdef inline bint _peek_row(Scan scan, object item, Row* row) except -1:
    cdef View view
    if type(item) is scan.array_type:
        return peek_ndarray_row(<PyObject*>item, row)
    if type(item) is scan.exchange_type:
        try:
            if not peek_dlpack(item, &view):
                return False
        except Exception:
            return False  # the general path meets it again, and names its place
    elif isinstance(item, TensorBase):
        read_view(<TensorBase>item, &view)
    else:
        return False
    if view.rank != 1 or view.strides[0] != 1:
        return False
    row[0] = Row(view.data, view.sizes[0], view.code)
    return True


cdef int _write_sequence(
    Scan scan, Target* target, object items, int depth, char* data, int64_t position
) except -1:
    cdef Span span
    cdef int64_t length = length_of(items), i = 0, step = target.view.strides[depth] * target.size
    cdef int outcome
    _place_items(scan, target, depth, position, length, &span)
    data += span.start * step
    position = position * target.view.sizes[depth] + span.start
    target.steps_to_check -= span.kept + 1
    while i < span.kept:
        if depth + 1 == scan.rank:
            i += store_numbers(
                &target.intake, data + i * step, items_of(items) + span.skipped + i, span.kept - i
            )
        elif depth + 2 == scan.rank:
            i += _write_plain_rows(
                scan, target, items, span.skipped + i, span.kept - i, depth + 1, data + i * step, position + i
            )
            if length_of(items) != length:
                _refuse_change(scan, depth)
        if i == span.kept:
            break
        scan.path[depth] = span.skipped + i
        child = <object>items_of(items)[span.skipped + i]
        if type(child) is list and scan.resolved is None and depth + 1 < scan.rank:
            outcome = _write_sequence(scan, target, child, depth + 1, data + i * step, position + i)
        else:
            outcome = _write(scan, target, child, depth + 1, data + i * step, position + i)
        child = None  # may run a finaliser
        if outcome == GUESSED_WRONG:
            return outcome
        _check_signals(target)
        if length_of(items) != length:
            _refuse_change(scan, depth)
        i += 1
    return WRITTEN


cdef int _write(Scan scan, Target* target, object item, int depth, char* data, int64_t position) except -1:
    cdef Node node
    content = open_node(scan, item, depth, &node)
    target.steps_to_check -= 1
    if node.kind == NUMBER:
        return _write_number(scan, target, &node, depth, data)
    if depth == scan.rank:
        refuse_depth(scan, depth, False)
    if node.kind == ARRAY:
        return _write_array(scan, target, &node.view, depth, data, position)
    return _write_sequence(scan, target, content, depth, data, position)


cdef int _measure_into(Scan scan, object data, View* view) except -1:
    cdef int axis
    measure(scan, data)
    view.rank = scan.rank
    view.code = scan.asked_code if scan.asked_code != NO_CODE else scan.inferred_code
    if view.code == NO_CODE:
        view.code = FLOAT32
    for axis in range(scan.rank):
        view.sizes[axis] = scan.extents[axis]
    return 0


cdef void _prepare(Scan scan, Target* target) noexcept:
    cdef int axis
    target.size, target.steps_to_check = itemsize(target.view.code), STEPS_PER_CHECK
    target.guessed = scan.asked_code == NO_CODE and not scan.reads_all_numbers
    prepare_intake(&target.intake, target.view.code, target.guessed)
    _admit_scalars(scan, target)
    target.last_lengths, target.filler = 0, NULL
    for axis in range(target.view.rank):
        target.lengths[axis] = NULL


cdef bint _try_writing(Scan scan, Target* target, object data) except -1:
    """If the dtype was guessed wrong, the next scan reads every number, and cannot be."""
    scan.reads_all_numbers = True
    return _write(scan, target, data, 0, target.view.data, 0) == WRITTEN


cdef TensorBase _try_even(Scan scan, object data):
    """None if a full scan must come first."""
    cdef Target target
    _measure_into(scan, data, &target.view)
    if scan.first_only and checked_numel(&target.view) == 0:
        return None
    cdef TensorBase result = allocate(&target.view)
    _prepare(scan, &target)
    return result if _try_writing(scan, &target, data) else None


cdef TensorBase pack_even(object data, int code):
    """Even data has the shape of its first items, so one pass both checks and copies it."""
    cdef Scan scan = new_scan(EVEN, code)
    cdef TensorBase result
    scan.first_only = True
    try:
        result = _try_even(scan, data)
    except (ShapeError, MemoryError) as error:
        if not isinstance(error, RaggedError):
            scan.first_only = scan.reads_all_numbers = False
            measure(scan, data)  # if the data is uneven, that is the cause to name
        raise
    scan.first_only = False
    while result is None:
        result = _try_even(scan, data)
    return result


cdef object pack_padded(object data, int code, Padding padding):
    cdef Scan scan = new_scan(PADDED, code)
    cdef Target target
    cdef View out
    cdef Frame frame
    cdef Filler filler
    cdef int64_t low, high
    cdef int axis
    scan.width_limit = padding.length
    if padding.out is not None:
        read_view(padding.out, &out)
        byte_span(&out, &low, &high)
        scan.out_start, scan.out_end, scan.asked_code = out.data + low, out.data + high, out.code
        scan.width_limit = out.sizes[1] if out.rank > 1 else -1
    while True:
        _measure_into(scan, data, &target.view)
        frame = Frame(
            padding, shape_of(&target.view), scan.uneven_axes, dtype_of(target.view.code), scan.longest_row
        )
        if scan.overlaps_out and frame.values is padding.out:
            frame.values = allocate(&frame.view)
        copy_layout(&target.view, &frame.view)
        _prepare(scan, &target)
        target.pads_left, target.cuts_left = padding.pads_left, padding.cuts_left
        for axis in range(1, target.view.rank):
            lengths = frame.lengths[axis - 1]
            if isinstance(lengths, TensorBase) and (<TensorBase>lengths).storage.nbytes:
                target.lengths[axis], target.last_lengths = <int64_t*>(<TensorBase>lengths).data, axis
        if target.view.rank == 2 and target.view.sizes[1] * target.size <= WIDEST_FILLED_ROW:
            target.filler = &filler
            prepare_filler(&filler, <char*>&frame.pad_element, target.size)
        if _try_writing(scan, &target, data):
            return frame.finish(target.filler != NULL)
        frame = None


cdef tuple pack_ragged(object data, int code):
    """The rows end to end, and the int64 offsets between them."""
    cdef Scan scan = new_scan(RAGGED, code)
    cdef Target target
    cdef View fences
    while True:
        _measure_into(scan, data, &target.view)
        if scan.rank == 0 or (scan.rank == 1 and scan.extents[0]):
            raise ShapeError(f"ragged() takes rows of numbers, but data has rank {scan.rank}; use tensor()")
        fences.rank, fences.code, fences.sizes[0] = 1, INT64, scan.extents[0] + 1
        offsets = allocate(&fences, True)
        if scan.rank > 1:
            remove_axis(&target.view, 0)
        target.view.sizes[0], target.offsets = scan.total_length, <int64_t*>fences.data
        values = allocate(&target.view)
        if scan.rank == 1:
            return values, offsets
        insert_axis(&target.view, 0, scan.extents[0], 0)  # each row is placed by its offset
        _prepare(scan, &target)
        if _try_writing(scan, &target, data):
            if target.offsets[scan.extents[0]] != scan.total_length:
                _refuse_change(scan, 0)
            return values, offsets
        values = None
