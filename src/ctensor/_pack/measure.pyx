"""The first pass over nested Python data: its rank, extents and dtype.

Of each innermost list only the first number is read, as the second pass checks the rest while it copies.
Python code may run at any point and change the data, so nothing is trusted across such a point.
"""

cimport cython
from cpython.buffer cimport PyObject_CheckBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyTypeObject
from libc.stdint cimport INT64_MAX, uintptr_t

from ctensor._engine.scalars cimport load_scalar, read_scalar
from ctensor._exchange.buffers cimport is_ndarray, peek_ndarray
from ctensor._exchange.dlpack cimport peek_dlpack
from ctensor._exchange.ndarray cimport Row, peek_ndarray_row
from ctensor._pack.adapters cimport BYTES_PER_ITEM, host_of, resolve
from ctensor._pack.padding cimport no_room_for_batch
from ctensor._runtime.dtypes cimport common_code, dtype_of, name_of
from ctensor._runtime.elements cimport BOOL, FLOAT32, INT64, NO_CODE, itemsize
from ctensor._runtime.layout cimport byte_span, checked_numel, shape_of
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase, read_view

from ctensor._runtime.errors import RaggedError, ShapeError


cdef extern from "Python.h":
    PyTypeObject PyBool_Type, PyFloat_Type, PyLong_Type
    bint Py_IS_TYPE(PyObject* item, PyTypeObject* kind)

cdef enum:
    STEPS_PER_SIZE_CHECK = 64 * STEPS_PER_CHECK
    BYTES_PER_ROOM_CHECK = 128 << 20

cdef tuple ERRORS_TO_PLACE = (
    TypeError, ValueError, BufferError, MemoryError, OverflowError, ShapeError, RaggedError
)


@cython.final
@cython.no_gc
@cython.freelist(2)
cdef class Scan:
    pass


cdef Scan new_scan(int mode, int asked_code):
    cdef Scan scan = Scan.__new__(Scan)
    scan.mode, scan.asked_code, scan.width_limit = mode, asked_code, -1
    return scan


cdef int measure(Scan scan, object data) except -1:
    scan.inferred_code, scan.found_elements = NO_CODE, False
    scan.rank = scan.uneven_axes = scan.longest_row = scan.total_length = 0
    return _visit(scan, data, 0)


cdef str _spell(const int64_t* path, int depth):
    return "data" + "".join([f"[{path[axis]}]" for axis in range(depth)])


cdef str place(Scan scan, int depth):
    return _spell(scan.path, depth)


cdef int refuse_depth(Scan scan, int depth, bint is_number) except -1:
    found, others = ("a number", "sequences") if is_number else ("a sequence", "numbers")
    raise RaggedError(f"{place(scan, depth)} is {found}, but other items at that depth are {others}")


cdef object _resolved(Scan scan, object item, int depth):
    """Each foreign object is read once, whichever pass meets it and however often."""
    if scan.resolved is None:
        scan.resolved = {}
    known = scan.resolved.get(<size_t><PyObject*>item)
    if known is not None:
        return known[1]
    content = resolve(
        item, None if scan.asked_code == NO_CODE else dtype_of(scan.asked_code), scan.mode != EVEN
    )
    scan.resolved[<size_t><PyObject*>item] = (item, content)
    cdef int64_t nbytes = 0
    if isinstance(content, TensorBase) and (<TensorBase>content).storage.block.start != NULL:
        nbytes = (<TensorBase>content).storage.nbytes
    elif isinstance(content, list):
        nbytes = length_of(content) * <int>BYTES_PER_ITEM
    scan.steps += nbytes // <int>BYTES_PER_ITEM
    scan.unchecked_bytes += nbytes
    if scan.unchecked_bytes >= BYTES_PER_ROOM_CHECK:
        scan.unchecked_bytes = 0
        if not has_room(2 * BYTES_PER_ROOM_CHECK):
            raise MemoryError("the rows up to here have filled the memory; pass them as arrays")
    return content


cdef object _placed(Scan scan, object error, int depth):
    cdef str message = str(error), here = place(scan, depth)
    return type(error)(message.replace("data[", here + "[") if "data[" in message else f"{here}: {message}")


cdef object open_node(Scan scan, object item, int depth, Node* node):
    """Say what an item is. Returns the list or tuple to walk, or what keeps `node.view` alive."""
    node.kind = ARRAY
    if isinstance(item, (list, tuple)):
        if length_of(item) == 0 or not _is_of_a_host(<object>items_of(item)[0]):
            node.kind = SEQUENCE
            return item
    elif isinstance(item, TensorBase):
        read_view(<TensorBase>item, &node.view)
        return _array_or_number(scan, item, node)
    elif is_ndarray(item) and peek_ndarray(item, &node.view):
        scan.array_type = type(item)
        return _array_or_number(scan, item, node)
    try:
        if not _has_plain_class(item) and host_of(item) is None and peek_dlpack(item, &node.view):
            scan.exchange_type = type(item)
            return _array_or_number(scan, item, node)
        if read_scalar(item, &node.number):
            if PyObject_CheckBuffer(item):  # of the numbers, only NumPy's have one
                scan.scalar_type, scan.scalar_code = type(item), node.number.own_code
            node.kind = NUMBER
            return item
        content = _resolved(scan, item, depth)
    except ERRORS_TO_PLACE as error:
        if depth == 0 or type(error) not in ERRORS_TO_PLACE:
            raise
        raise _placed(scan, error, depth) from error
    if content is None:
        found = "None" if item is None else f"of type {type(item).__name__}"
        raise TypeError(
            f"{place(scan, depth)} is {found}, which is neither a number nor a sequence of numbers"
        )
    if isinstance(content, TensorBase):
        return open_node(scan, content, depth, node)
    node.kind = SEQUENCE
    return content


cdef inline bint _has_plain_class(object item) noexcept:
    return type(type(item)) is type


cdef inline bint _is_of_a_host(object item) except -1:
    return not _has_plain_class(item) and host_of(item) is not None


cdef inline void _note_memory(Scan scan, const char* start, const char* end) noexcept:
    if <uintptr_t>start < <uintptr_t>scan.out_end and <uintptr_t>scan.out_start < <uintptr_t>end:
        scan.overlaps_out = True


cdef inline object _array_or_number(Scan scan, object item, Node* node):
    cdef int64_t low, high
    if scan.out_end != NULL:
        byte_span(&node.view, &low, &high)
        _note_memory(scan, node.view.data + low, node.view.data + high)
    if node.view.rank == 0:
        node.kind = NUMBER
        load_scalar(node.view.data, node.view.code, &node.number)
    return item


cdef int _refuse_length(Scan scan, int depth, int64_t length) except -1:
    cdef int64_t first[MAX_DIMS]
    cdef int axis
    for axis in range(depth):
        first[axis] = scan.first_row[depth] if axis == 0 else 0
    raise RaggedError(
        f"{place(scan, depth)} has length {length}, but {_spell(first, depth)} has length "
        f"{scan.extents[depth]}; use batch() to pad"
    )


cdef int _add_axis(Scan scan, int depth, int64_t length) except -1:
    if scan.found_elements:
        refuse_depth(scan, depth, False)
    if depth == MAX_DIMS:
        raise ShapeError(
            f"{place(scan, 3)}... is nested more than {<int>MAX_DIMS} deep, the most axes a tensor has; "
            "does the data contain itself?"
        )
    scan.extents[depth], scan.first_row[depth], scan.rank = length, scan.path[0], depth + 1
    return 0


cdef inline int _note_length(Scan scan, int depth, int64_t length) except -1:
    if depth == 1:
        scan.total_length = min(scan.total_length, INT64_MAX - length) + length
    if depth == scan.rank:
        return _add_axis(scan, depth, length)
    if length != scan.extents[depth]:
        if scan.mode == EVEN or (scan.mode == RAGGED and depth > 1):
            _refuse_length(scan, depth, length)
        scan.uneven_axes |= <int64_t>1 << depth
        if length > scan.extents[depth]:
            scan.extents[depth] = length
            if depth == 1:
                scan.longest_row = scan.path[0]
    return 0


cdef int _promote(Scan scan, int depth, int code) except -1:
    cdef int promoted = code if scan.inferred_code == NO_CODE else common_code(scan.inferred_code, code)
    if promoted == NO_CODE:
        raise TypeError(
            f"{place(scan, depth)} is {name_of(code)}, and no dtype holds both that and "
            f"{name_of(scan.inferred_code)}; pass dtype="
        )
    scan.inferred_code = promoted
    return 0


cdef inline int _note_elements(Scan scan, int depth, int code) except -1:
    if depth != scan.rank:
        refuse_depth(scan, depth, True)
    scan.found_elements = True
    if code != scan.inferred_code and scan.asked_code == NO_CODE:
        _promote(scan, depth, code)
    return 0


cdef int _check_in(Scan scan) except -1:
    """Lists that share their rows can stand for more than any memory holds; do not walk them to the end."""
    cdef View view
    cdef int axis
    cdef int64_t count = 1
    PyErr_CheckSignals()
    scan.steps_at_check = scan.steps
    if scan.steps - scan.steps_at_size_check < STEPS_PER_SIZE_CHECK:
        return 0
    scan.steps_at_size_check = scan.steps
    view.rank, view.code = scan.rank, max(scan.asked_code, scan.inferred_code, 0)
    for axis in range(scan.rank):
        view.sizes[axis] = scan.extents[axis]
    if scan.rank > 1 and scan.mode == RAGGED:
        view.sizes[1] = scan.total_length // (scan.path[0] + 1) if scan.path[0] == 0 else 1
    elif scan.rank > 1 and scan.width_limit >= 0:
        view.sizes[1] = scan.width_limit
    checked_numel(&view)
    for axis in range(scan.rank):
        count *= max(view.sizes[axis], 1)
    if has_room(count * itemsize(view.code)):
        return 0
    if scan.mode == PADDED:
        raise no_room_for_batch(&view, scan.longest_row, scan.extents[1])
    raise MemoryError(f"data of shape {shape_of(&view)} does not fit in memory")


cdef inline int _note_array(Scan scan, const View* view, int depth) except -1:
    cdef int axis
    for axis in range(view.rank):
        _note_length(scan, depth + axis, view.sizes[axis])
        scan.path[depth + axis] = 0
    if depth == 0 and view.rank > 1:
        scan.total_length = view.sizes[0] * view.sizes[1]
    return _note_elements(scan, depth + view.rank, view.code)


cdef inline bint _reads_every_number(Scan scan, int depth, int64_t length) noexcept:
    """Numbers that are cut off count for the dtype too, and the second pass does not see them.

    Any number may be a tensor of rank 0 that lies in `out`, which the second pass would find too late.
    """
    if depth == 1:
        scan.row_is_cut = 0 <= scan.width_limit < length and scan.asked_code == NO_CODE
    return scan.reads_all_numbers or scan.row_is_cut or scan.out_end != NULL


cdef inline int _code_of_plain_numbers(Scan scan, PyObject** numbers, Py_ssize_t count) noexcept:
    """NO_CODE unless they are floats and ints, or all bools, or all NumPy scalars of the type last met."""
    cdef PyTypeObject* first = numbers[0].ob_type
    cdef int code = INT64
    cdef Py_ssize_t i = 1
    while i < count and Py_IS_TYPE(numbers[i], first):
        i += 1
    if i == count and first == &PyBool_Type:
        return BOOL
    if i == count and first == <PyTypeObject*>scan.scalar_type:
        return scan.scalar_code
    for i in range(i - 1, count):
        if Py_IS_TYPE(numbers[i], &PyFloat_Type):
            code = FLOAT32
        elif not Py_IS_TYPE(numbers[i], &PyLong_Type):
            return NO_CODE
    return code


cdef inline bint _note_plain_row(Scan scan, object item, int depth) except -1:
    """The usual innermost list or array, without the calls of the general path."""
    cdef Row row
    cdef Py_ssize_t count
    if type(item) is list or type(item) is tuple:
        row.length = length_of(item)
        if row.length == 0:
            return False
        count = row.length if _reads_every_number(scan, depth, row.length) else 1
        row.code = _code_of_plain_numbers(scan, items_of(item), count)
        if row.code == NO_CODE:
            return False
        scan.steps += count - 1
    elif type(item) is scan.array_type and peek_ndarray_row(<PyObject*>item, &row):
        _note_memory(scan, row.data, row.data + row.length * itemsize(row.code))
    else:
        return False
    _note_length(scan, depth, row.length)
    scan.path[depth] = 0
    _note_elements(scan, depth + 1, row.code)
    return True


cdef int _visit(Scan scan, object item, int depth) except -1:
    """Returns the item's kind."""
    cdef Node node
    cdef Py_ssize_t i = 0, length
    cdef bint reads_on
    content = open_node(scan, item, depth, &node)
    if node.kind == NUMBER:
        _note_elements(scan, depth, node.number.own_code)
    elif node.kind == ARRAY:
        _note_array(scan, &node.view, depth)
    else:
        length = length_of(content)
        _note_length(scan, depth, length)
        reads_on = _reads_every_number(scan, depth, length)
        while i < min(1 if scan.first_only else length, length_of(content)):
            scan.path[depth] = i
            child = <object>items_of(content)[i]
            if not _note_plain_row(scan, child, depth + 1):
                if _visit(scan, child, depth + 1) == NUMBER and not reads_on:
                    break
            i += 1
            scan.steps += 1
            if scan.steps - scan.steps_at_check >= STEPS_PER_CHECK:
                _check_in(scan)
    return node.kind
