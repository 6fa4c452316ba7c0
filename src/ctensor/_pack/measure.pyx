"""The first pass over nested Python data: its rank, extents and dtype.

Of each innermost list only the first number is read, as the second pass checks the rest while it copies.
Python code may run at any point and change the data, so nothing is trusted across such a point.
"""

cimport cython
from cpython.buffer cimport PyBuffer_Release, PyObject_CheckBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject, PyTypeObject
from libc.math cimport fabs
from libc.stdint cimport INT64_MAX, uintptr_t

from ctensor._engine.gradients cimport refuse_tracked
from ctensor._engine.scalars cimport fits, load_scalar, read_scalar
from ctensor._exchange.buffers cimport hold_row, peek_ndarray
from ctensor._exchange.dlpack cimport describer_of, peek_dlpack
from ctensor._exchange.foreign cimport is_lazy, is_missing
from ctensor._exchange.ndarray cimport Row, peek_ndarray_row
from ctensor._kernels.copying.ranges cimport can_misfit, first_misfit
from ctensor._pack.adapters cimport BYTES_PER_ITEM, host_of, place_error, resolve
from ctensor._pack.columns cimport code_of_number, item_shape_error, missing_error
from ctensor._pack.lists cimport ListLock, item_at, items_of, length_of, lock_list, unlock_list
from ctensor._pack.numbers cimport admit_scalars, takes_all
from ctensor._pack.padding cimport cut_extents, no_room_for_batch
from ctensor._pack.source_table cimport (
    AS_NDARRAY, AS_NUMBER, BY_BUFFER, BY_DLPACK, IN_PLACE, REGISTERED, Source, source_of,
)
from ctensor._runtime.dtypes cimport common_code, name_of
from ctensor._runtime.elements cimport BOOL, FLOAT32, FLOAT64, INT64, NO_CODE, is_integer, itemsize
from ctensor._runtime.layout cimport byte_span, checked_numel, numel, shape_of
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase, read_view

from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.wording import function, literal, parameter, type_of


cdef extern from "Python.h":
    PyTypeObject PyBool_Type, PyFloat_Type, PyLong_Type, PyType_Type
    bint Py_IS_TYPE(PyObject* item, PyTypeObject* kind)

cdef enum:
    RESOLVED = MISSING + 1
    STEPS_PER_SIZE_CHECK = 64 * STEPS_PER_CHECK
    BYTES_PER_ROOM_CHECK = 128 << 20


@cython.final
@cython.no_gc
@cython.freelist(2)
cdef class Outline:
    pass


cdef Outline new_outline(int mode, int asked_code, object null_value, bint drops_gradients):
    cdef Outline outline = Outline.__new__(Outline)
    outline.mode, outline.asked_code, outline.null_value = mode, asked_code, null_value
    outline.drops_gradients, outline.shortest_cut = drops_gradients, -1
    outline.last_free_axis = 0 if mode == EVEN else <int>MAX_DIMS
    return outline


cdef int fix_items(Outline outline, tuple item_shape) except -1:
    """Allow only these sizes on the axes after 1. None allows any."""
    if item_shape is not None:
        outline.item_shape, outline.last_free_axis = item_shape, 1
    return 0


cdef int measure(Outline outline, object data, View* extents) except -1:
    """Sets the view to the longest length on each axis, and to the dtype."""
    outline.inferred_code = outline.empty_code = NO_CODE
    outline.found_elements = False
    outline.rank = outline.uneven_axes = outline.missing_depths = outline.longest_row = 0
    _visit(outline, data, 0)
    if outline.mode != EVEN and outline.rank == 1 and not outline.found_elements:
        if outline.missing_depths or outline.item_shape is not None:
            _add_axis(outline, 1, 0)  # there must be rows, so all of them are missing
    if outline.item_shape is not None and outline.rank > 1:
        for size in outline.item_shape[outline.rank - 2:]:
            _add_axis(outline, outline.rank, size)
    outline.uneven_axes |= outline.missing_depths & (
        (<int64_t>1 << min(outline.rank, outline.last_free_axis + 1)) - 1
    )
    return _read_extents(outline, extents)


cdef int _read_extents(Outline outline, View* extents) except -1:
    cdef int axis, code = outline.inferred_code if outline.asked_code == NO_CODE else outline.asked_code
    if code == NO_CODE:
        code = outline.empty_code
    if code == NO_CODE:
        code = code_of_number(outline.null_value) if outline.missing_depths >> outline.rank else FLOAT32
    extents.rank, extents.code = outline.rank, code
    for axis in range(outline.rank):
        extents.sizes[axis] = outline.extents[axis]
    return 0


cdef str _spell(const int64_t* path, int depth):
    return "data" + "".join([f"[{path[axis]}]" for axis in range(depth)])


cdef str place(Outline outline, int depth):
    return _spell(outline.path, depth)


cdef int refuse_depth(Outline outline, int depth, bint is_number) except -1:
    found, others = ("a number", "sequences") if is_number else ("a sequence", "numbers")
    if outline.item_shape is not None:
        raise item_shape_error(f"{place(outline, depth)} is {found}", outline.item_shape)
    raise RaggedError(f"{place(outline, depth)} is {found}, but other items at that depth are {others}")


cdef int refuse_change(Outline outline, int depth) except -1:
    raise ShapeError(f"{place(outline, depth)} changed while it was read")


cdef object spell_missing(object item):
    return literal(None) if item is None else "null"


cdef object _resolved(Outline outline, object item, int depth):
    """Each foreign object is read once, whichever pass meets it and however often."""
    if outline.resolved is None:
        outline.resolved = {}
    known = outline.resolved.get(<size_t><PyObject*>item)
    if known is not None:
        return known[1]
    content = resolve(
        item, outline.asked_code, outline.null_value, outline.mode != EVEN, outline.drops_gradients
    )
    outline.resolved[<size_t><PyObject*>item] = (item, content)
    cdef int64_t nbytes = 0
    if isinstance(content, TensorBase) and (<TensorBase>content).storage.block.start != NULL:
        nbytes = (<TensorBase>content).storage.nbytes
    elif isinstance(content, list):
        nbytes = length_of(content) * <int>BYTES_PER_ITEM
    outline.steps += nbytes // <int>BYTES_PER_ITEM
    outline.unchecked_bytes += nbytes
    if outline.unchecked_bytes >= BYTES_PER_ROOM_CHECK:
        outline.unchecked_bytes = 0
        if not has_room(2 * BYTES_PER_ROOM_CHECK):
            raise MemoryError("the rows up to here have filled the memory; pass them as arrays")
    return content


cdef inline bint _peek_exchanged(Outline outline, object item, View* view) except -1:
    """Asking whether a view is lazy costs more than copying a row. PyTorch's own lazy views are parts of
    complex numbers, whose elements are not adjacent, so after the first tensor only such ones are asked.
    """
    cdef Describe describe
    if not outline.drops_gradients:
        refuse_tracked(item)
    if type(item) is not outline.exchange_type:
        describe = describer_of(type(item))
        if describe == NULL or is_lazy(item):
            return False
        outline.exchange_type, outline.describe = type(item), describe
    elif not peek_dlpack(outline.describe, item, view):
        return False
    elif view.rank and view.strides[view.rank - 1] == 1 and view.sizes[view.rank - 1] > 1:
        return True
    elif is_lazy(item):
        return False
    return peek_dlpack(outline.describe, item, view)


cdef inline bint _is_walked(object sequence) except -1:
    """Not if its rows are a host's, which packs them all at once."""
    return length_of(sequence) == 0 or not _is_of_a_host(item_at(sequence, 0))


cdef object open_node(Outline outline, object item, int depth, Node* node):
    """Say what an item is. Returns the list or tuple to walk, or what keeps `node.view` alive."""
    kind = type(item)
    node.kind = ARRAY
    if kind is list or kind is tuple:
        if _is_walked(item):
            node.kind = SEQUENCE
            return item
    elif kind is float or kind is int or kind is bool:
        node.kind = NUMBER
    elif isinstance(item, TensorBase):
        read_view(<TensorBase>item, &node.view)
        return _array_or_number(outline, item, node)
    elif kind is outline.array_type and peek_ndarray(item, &node.view):
        return _array_or_number(outline, item, node)
    try:
        content = item if node.kind == NUMBER and read_scalar(item, &node.number) else (
            _open_by_source(outline, item, depth, node)
        )
    except Exception as error:
        place_error(error, place(outline, depth))
        raise
    if node.kind == MISSING and outline.null_value is None:
        raise missing_error(place(outline, depth), spell_missing(item), False)
    if node.kind != RESOLVED:
        return content
    if item is NotImplemented:  # which `item_at` gives
        refuse_change(outline, max(depth - 1, 0))
    if content is item:
        advice = source_of(item).how
        raise TypeError(
            f"{place(outline, depth)} is of type " + type_of(item)
            + ", which is neither a number nor a sequence of numbers" + ("; " + advice if advice else "")
        )
    return open_node(outline, content, depth, node)


cdef object _open_by_source(Outline outline, object item, int depth, Node* node):
    """As `open_node`, or for the kind RESOLVED the simpler object that the item stands for."""
    cdef Source source = source_of(item)
    if source.way == AS_NDARRAY and not hasattr(item, "mask") and peek_ndarray(item, &node.view):
        outline.array_type = type(item)
        return _array_or_number(outline, item, node)
    if source.way == BY_DLPACK and _peek_exchanged(outline, item, &node.view):
        return _array_or_number(outline, item, node)
    if source.way == IN_PLACE and _is_walked(item):
        node.kind, outline.list_type = SEQUENCE, type(item)
    elif source.way != AS_NUMBER and not source.traits & REGISTERED and is_missing(item):
        node.kind = MISSING
    elif not source.traits & REGISTERED and read_scalar(item, &node.number):
        node.kind = NUMBER
        _note_number(outline, item, &node.number)
    else:
        if source.way == BY_BUFFER and type(item).__module__ in ("builtins", "array"):
            outline.buffer_type = type(item)
        item = _resolved(outline, item, depth)
        node.kind = SEQUENCE if isinstance(item, (list, tuple)) else RESOLVED
    return item


cdef inline int _note_number(Outline outline, object item, Scalar* number) except -1:
    if PyObject_CheckBuffer(item) and item.itemsize == itemsize(number.own_code):  # one of NumPy's
        outline.scalar_type, outline.scalar_code = type(item), number.own_code
    elif number.code == FLOAT64 and outline.asked_code != NO_CODE and is_integer(outline.asked_code):
        if number.own_code == FLOAT64 and fabs(number.value.real) <= 2.0 ** 64:
            read_scalar(int(item), number)  # a decimal's fraction is cut off before a double rounds it
    return 0


cdef inline bint _has_plain_class(object item) noexcept:
    return (<PyObject*>(<PyObject*>item).ob_type).ob_type == &PyType_Type


cdef inline bint _is_of_a_host(object item) except -1:
    return not _has_plain_class(item) and host_of(item) is not None


cdef inline void _note_memory(Outline outline, const char* start, const char* end) noexcept:
    if <uintptr_t>start < <uintptr_t>outline.out_end and <uintptr_t>outline.out_start < <uintptr_t>end:
        outline.spares_out = True


cdef inline object _array_or_number(Outline outline, object item, Node* node):
    cdef int64_t low, high
    if outline.out_end != NULL:
        byte_span(&node.view, &low, &high)
        _note_memory(outline, node.view.data + low, node.view.data + high)
        outline.spares_out |= can_misfit(outline.asked_code, node.view.code)
    if node.view.rank == 0:
        node.kind = NUMBER
        load_scalar(node.view.data, node.view.code, &node.number)
    return item


cdef int _refuse_length(Outline outline, int depth, int64_t length) except -1:
    cdef int64_t first[MAX_DIMS]
    cdef int axis
    if outline.item_shape is not None:
        raise item_shape_error(f"{place(outline, depth)} has length {length}", outline.item_shape)
    for axis in range(depth):
        first[axis] = outline.first_row[depth] if axis == 0 else 0
    raise RaggedError(
        f"{place(outline, depth)} has length {length}, but {_spell(first, depth)} has length "
        f"{outline.extents[depth]}; use " + function("batch") + " to pad"
    )


cdef int _add_axis(Outline outline, int depth, int64_t length) except -1:
    if outline.found_elements:
        refuse_depth(outline, depth, False)
    if depth == MAX_DIMS:
        raise ShapeError(
            f"{place(outline, 3)}... is nested more than {<int>MAX_DIMS} deep, the most axes a tensor has; "
            "does the data contain itself?"
        )
    if outline.item_shape is not None and depth > 1:
        if depth - 2 == len(outline.item_shape):
            refuse_depth(outline, depth, False)
        if length != outline.item_shape[depth - 2]:
            _refuse_length(outline, depth, length)
    outline.extents[depth], outline.first_row[depth], outline.rank = length, outline.path[0], depth + 1
    outline.totals[depth] = 0
    return 0


cdef inline int _note_length(Outline outline, int depth, int64_t length, int64_t times) except -1:
    if depth == outline.rank:
        _add_axis(outline, depth, length)
    outline.totals[depth] = min(outline.totals[depth], INT64_MAX - length * times) + length * times
    if length != outline.extents[depth]:
        if depth > outline.last_free_axis:
            _refuse_length(outline, depth, length)
        outline.uneven_axes |= <int64_t>1 << depth
        if length > outline.extents[depth]:
            outline.extents[depth] = length
            if depth == 1:
                outline.longest_row = outline.path[0]
    return 0


cdef int _promote(Outline outline, int depth, int code) except -1:
    cdef int promoted = code if outline.inferred_code == NO_CODE else common_code(outline.inferred_code, code)
    if promoted == NO_CODE:
        raise TypeError(
            f"{place(outline, depth)} is {name_of(code)}, and no dtype holds both that and "
            f"{name_of(outline.inferred_code)}; pass " + parameter("dtype")
        )
    outline.inferred_code = promoted
    return 0


cdef inline int _note_elements(Outline outline, int depth, int code) except -1:
    """NO_CODE has no say in the dtype."""
    if depth != outline.rank or (outline.item_shape is not None and depth != 2 + len(outline.item_shape)):
        refuse_depth(outline, depth, True)
    outline.found_elements = True
    if code != outline.inferred_code and outline.asked_code == NO_CODE and code != NO_CODE:
        _promote(outline, depth, code)
    return 0


cdef int64_t _known_total_length(Outline outline) except -1:
    """Of axis 1, counting the rows that are yet to be walked where their length is at hand."""
    cdef int64_t i, total = outline.totals[1]
    for i in range(outline.path[0] + 1, length_of(outline.rows)):
        row = item_at(outline.rows, i)
        if outline.resolved is not None:
            row = outline.resolved.get(<size_t><PyObject*>row, (row, row))[1]
        if isinstance(row, (list, tuple)):
            total = min(total, INT64_MAX - length_of(row)) + length_of(row)
    return total


cdef int64_t _fewest_items(Outline outline, int depth) except -1:
    """On the fullest axis of ragged rows. The lists on the path count as often as they recur beside it."""
    cdef int64_t i, repeats, fewest = 0
    cdef double copies = 1
    cdef int axis
    for axis in range(outline.rank):
        fewest = max(fewest, outline.totals[axis])
    node = outline.rows
    for axis in range(depth + 1):
        if not isinstance(node, (list, tuple)):
            break
        fewest = max(fewest, <int64_t>min(copies * length_of(node), 2.0 ** 62))
        child, repeats = item_at(node, outline.path[axis]), 0
        for i in range(length_of(node)):
            repeats += item_at(node, i) is child
        node, copies = child, copies * repeats
    return fewest


cdef int _check_in(Outline outline, int depth) except -1:
    """Lists that share their rows can stand for more than any memory holds; do not walk them to the end."""
    cdef View view
    cdef int axis
    cdef int64_t count = 1
    PyErr_CheckSignals()
    outline.steps_at_check = outline.steps
    if outline.steps < max(2 * outline.steps_at_size_check, <int64_t>STEPS_PER_SIZE_CHECK):
        return 0
    outline.steps_at_size_check = outline.steps
    _read_extents(outline, &view)
    if outline.mode == RAGGED and outline.uneven_axes >> 2:
        view.rank, view.sizes[0], view.sizes[1] = 2, 1, _fewest_items(outline, depth)
    elif outline.mode == RAGGED and view.rank > 1:
        view.sizes[0], view.sizes[1] = 1, _known_total_length(outline)
    elif outline.mode == PADDED:
        cut_extents(outline.padding, &view)
    checked_numel(&view)
    for axis in range(view.rank):
        count *= max(view.sizes[axis], 1)
    if has_room(count * itemsize(view.code)):
        return 0
    if outline.mode == PADDED:
        raise no_room_for_batch(&view, outline.longest_row, outline.extents[1])
    raise MemoryError(f"data of shape {shape_of(&view)[outline.mode == RAGGED:]} does not fit in memory")


cdef inline void _note_empty(Outline outline, int code) noexcept:
    code = code if outline.empty_code == NO_CODE else common_code(outline.empty_code, code)
    outline.empty_code = outline.empty_code if code == NO_CODE else code


cdef inline int _note_array(Outline outline, const View* view, int depth) except -1:
    cdef int axis
    cdef int64_t times = 1
    for axis in range(view.rank):
        _note_length(outline, depth + axis, view.sizes[axis], times)
        outline.path[depth + axis] = 0
        times *= view.sizes[axis]
    if numel(view):
        return _note_elements(outline, depth + view.rank, view.code)
    _note_empty(outline, view.code)
    # Like an empty list, an empty last axis does not say how many more it stands for.
    return _note_elements(outline, depth + view.rank, NO_CODE) if view.sizes[view.rank - 1] else 0


cdef inline bint _reads_every_number(Outline outline, int depth, int64_t length) noexcept:
    """Numbers that are cut off count for the dtype too, and the second pass does not see them.

    Any number may lie in `out`, or not fit it, which the second pass would find too late.
    """
    if outline.shortest_cut >= 0 and outline.asked_code == NO_CODE and depth:
        outline.cut_depths &= (<int64_t>1 << depth) - 1
        outline.cut_depths |= <int64_t>(length > outline.shortest_cut) << depth
    return outline.reads_all_numbers or (depth and outline.cut_depths) or outline.out_end != NULL


cdef inline int _code_of_plain_numbers(Outline outline, PyObject** numbers, Py_ssize_t count) noexcept:
    """NO_CODE unless they are floats and ints, or all bools, or all NumPy scalars of the type last met."""
    cdef PyTypeObject* first = numbers[0].ob_type
    cdef int code = INT64
    cdef Py_ssize_t i = 1
    while i < count and Py_IS_TYPE(numbers[i], first):
        i += 1
    if i == count and first == &PyBool_Type:
        return BOOL
    if i == count and first == <PyTypeObject*>outline.scalar_type:
        return outline.scalar_code
    for i in range(i - 1, count):
        if Py_IS_TYPE(numbers[i], &PyFloat_Type):
            code = FLOAT32
        elif not Py_IS_TYPE(numbers[i], &PyLong_Type):
            return NO_CODE
    return code


cdef inline int _code_of_plain_row(Outline outline, object row, Py_ssize_t count) noexcept:
    cdef ListLock lock
    cdef int code = NO_CODE
    if outline.out_end != NULL and is_integer(outline.asked_code):
        admit_scalars(&outline.out_intake, <PyTypeObject*>outline.scalar_type, outline.scalar_code)
        return outline.asked_code if takes_all(&outline.out_intake, row) else NO_CODE
    lock_list(&lock, row)
    if count <= length_of(row):
        code = _code_of_plain_numbers(outline, items_of(row), count)
    unlock_list(&lock)
    return code


cdef inline bint _note_plain_row(Outline outline, object item, int depth) except -1:
    """The usual innermost list or array, without the calls of the general path."""
    cdef Row row
    cdef Py_buffer buffer
    cdef Py_ssize_t count
    if type(item) is list or type(item) is tuple or type(item) is outline.list_type:
        row.length = length_of(item)
        if row.length == 0:
            return False
        count = row.length if _reads_every_number(outline, depth, row.length) else 1
        row.code = _code_of_plain_row(outline, item, count)
        if row.code == NO_CODE:
            return False
        outline.steps += count - 1
    elif type(item) is outline.array_type and peek_ndarray_row(<PyObject*>item, &row) and row.length:
        if outline.out_end != NULL:
            _note_memory(outline, row.data, row.data + row.length * itemsize(row.code))
            if row.code != outline.asked_code:
                count = first_misfit(outline.asked_code, row.data, row.code, row.length)
                outline.spares_out |= count < row.length
    elif type(item) is outline.buffer_type and outline.out_end == NULL and hold_row(item, &buffer, &row):
        PyBuffer_Release(&buffer)
    else:
        return False
    _note_length(outline, depth, row.length, 1)
    outline.path[depth] = 0
    _note_elements(outline, depth + 1, row.code)
    return True


cdef int _visit(Outline outline, object item, int depth) except -1:
    """Returns the item's kind."""
    cdef Node node
    cdef Py_ssize_t i = 0, length
    cdef bint reads_on
    content = open_node(outline, item, depth, &node)
    if node.kind == NUMBER:
        _note_elements(outline, depth, node.number.own_code)
        if outline.out_end != NULL:
            outline.spares_out |= not fits(&node.number, outline.asked_code)
    elif node.kind == ARRAY:
        _note_array(outline, &node.view, depth)
    elif node.kind == MISSING:
        outline.missing_depths |= <int64_t>1 << depth
        outline.spares_out = True
    else:
        length = length_of(content)
        _note_length(outline, depth, length, 1)
        reads_on = _reads_every_number(outline, depth, length)
        if depth == 0 and outline.mode == RAGGED:
            outline.rows = content
        while i < min(1 if outline.first_only else length, length_of(content)):
            outline.path[depth] = i
            child = item_at(content, i)
            if not _note_plain_row(outline, child, depth + 1):
                if _visit(outline, child, depth + 1) == NUMBER and not reads_on:
                    break
            i += 1
            outline.steps += 1
            if outline.steps - outline.steps_at_check >= STEPS_PER_CHECK:
                _check_in(outline, depth)
    return node.kind
