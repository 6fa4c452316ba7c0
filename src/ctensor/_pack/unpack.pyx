"""A tensor's elements as nested lists of Python numbers."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_GET_ITEM
from libc.stdint cimport INT64_MAX, int8_t, int16_t, int32_t, int64_t, uint8_t, uint64_t

from ctensor._engine.scalars cimport python_number
from ctensor._runtime.elements cimport (
    BOOL, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, half_t, half_to_float, itemsize,
)
from ctensor._runtime.layout cimport shape_of
from ctensor._runtime.sharing cimport FREE_THREADED
from ctensor._runtime.storage cimport has_room

cdef enum:
    BYTES_PER_LIST = 64
    BYTES_PER_NUMBER = 32
    ITEMS_PER_CHECK = 4096
    SHORT_ROW = 64  # too short for a look at Ctrl-C of its own
    SMALL_INTEGERS = 256

# Python keeps these too, but behind two calls.
cdef tuple small_integers = tuple(range(SMALL_INTEGERS))


cdef inline object _integer(int64_t value):
    if <uint64_t>value < SMALL_INTEGERS:
        return <object>PyTuple_GET_ITEM(small_integers, value)
    return value


cdef inline object _number(const char* element, int code):
    """As `python_number`, without its calls for the usual dtypes."""
    if code == FLOAT32:
        return (<const float*>element)[0]
    elif code == FLOAT64:
        return (<const double*>element)[0]
    elif code == FLOAT16:
        return half_to_float((<const half_t*>element)[0])
    elif code == INT64:
        return _integer((<const int64_t*>element)[0])
    elif code == INT32:
        return _integer((<const int32_t*>element)[0])
    elif code == INT16:
        return _integer((<const int16_t*>element)[0])
    elif code == INT8:
        return _integer((<const int8_t*>element)[0])
    elif code == UINT8:
        return _integer((<const uint8_t*>element)[0])
    elif code == BOOL:
        return element[0] != 0
    return python_number(element, code)


cdef inline list _new_list(int64_t length):
    """When memory runs out, CPython 3.14t frees the new list's items before it has set them, and crashes.
    A list that it reuses has none, so one is left for it to reuse."""
    if FREE_THREADED:
        PyList_New(0)
    return PyList_New(length)


cdef inline void _put(list items, int64_t position, object item) noexcept:
    Py_INCREF(item)
    PyList_SET_ITEM(items, position, item)


cdef inline list _row_as_list(const char* data, int code, int64_t length, int64_t step):
    cdef int64_t i
    cdef list items = _new_list(length)
    for i in range(length):
        _put(items, i, _number(data + i * step, code))
        if i % <int>ITEMS_PER_CHECK == SHORT_ROW:
            PyErr_CheckSignals()
    return items


cdef list _axis_as_list(const View* view, int axis, const char* data):
    cdef int64_t i, step = view.strides[axis] * itemsize(view.code)
    if axis + 1 == view.rank:
        return _row_as_list(data, view.code, view.sizes[axis], step)
    cdef list items = _new_list(view.sizes[axis])
    for i in range(view.sizes[axis]):
        _put(items, i, _axis_as_list(view, axis + 1, data + i * step))
        if i % <int>ITEMS_PER_CHECK == 0:
            PyErr_CheckSignals()
    return items


cdef int _check_room_for_lists(const View* view) except -1:
    """An expanded or an empty tensor can stand for more objects than memory holds."""
    cdef double count = 1, nbytes = 0
    cdef int axis
    for axis in range(view.rank):
        nbytes += count * <int>BYTES_PER_LIST
        count *= view.sizes[axis]
    nbytes += count * (8 if view.code == BOOL or view.code == UINT8 else <int>BYTES_PER_NUMBER)
    if not has_room(<int64_t>min(nbytes, INT64_MAX / 2)):
        raise MemoryError(f"shape {shape_of(view)} does not fit in memory as Python lists")
    return 0


cdef list as_lists(const View* view):
    """For a rank of 1 or more."""
    _check_room_for_lists(view)
    return _axis_as_list(view, 0, view.data)
