"""Recognises data that is no list, tuple or number, and turns it into tensors and lists.

An adapter is a module that packs one runtime's data itself, with the functions `tensor`, `share`,
`batch` and `ragged`. It is imported when its data first turns up.
"""

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.sequence cimport PySequence_Check
from libc.stdint cimport INT64_MAX

from ctensor._exchange.buffers cimport import_buffer, is_ndarray
from ctensor._exchange.dlpack cimport import_dlpack
from ctensor._pack.padding cimport Padding
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase

from ctensor._runtime.errors import ShapeError

cdef enum:
    ITEMS_PER_CHECK = 65536

# Each bridge makes its classes with a metaclass of its own.
cdef dict HOST_BY_METACLASS = {"_JClass": "ctensor.interop._java", "CLRMetatype": "ctensor.interop._dotnet"}
cdef dict known_metaclasses = {}
cdef dict adapters = {}

cdef Padding PART_PADDING = Padding()
PART_PADDING.for_a_part = True


cdef object _load(str name):
    if name not in adapters:
        from importlib import import_module
        adapters[name] = import_module(name)
    return adapters[name]


cdef object host_of(object value):
    """The adapter for a Java or C# object, else None. Boxed numbers count as Python's."""
    metaclass = type(type(value))
    if metaclass is type:
        return None
    host = known_metaclasses.get(metaclass, False)
    if host is False:
        names = [HOST_BY_METACLASS.get(ancestor.__name__) for ancestor in metaclass.__mro__]
        host = known_metaclasses[metaclass] = _load(max(filter(None, names))) if any(names) else None
    return None if host is None or isinstance(value, (int, float)) else host


cdef object host_of_rows(object rows):
    """The adapter, if all items of a list or tuple belong to one runtime, else None."""
    host = host_of(rows[0]) if rows else None
    if host is not None:
        for row in rows:
            if host_of(row) is not host:
                return None
    return host


cdef bint _is_arrow(object value) except -1:
    if isinstance(value, (list, tuple, TensorBase)) or is_ndarray(value):
        return False
    if not hasattr(value, "__arrow_c_array__") and not hasattr(value, "__arrow_c_stream__"):
        return False
    # pandas offers Arrow for all its data, but needs pyarrow to convert what it does not keep that way.
    return not hasattr(value, "iloc") or hasattr(getattr(value, "dtype", None), "pyarrow_dtype")


cdef object adapter_for(object value):
    host = host_of(value)
    return _load("ctensor._pack.arrow") if host is None and _is_arrow(value) else host


cdef bint _has_pandas_nulls(object value) except -1:
    cdef bint is_nullable = hasattr(value, "isna") and hasattr(getattr(value, "dtype", None), "na_value")
    return is_nullable and value.isna().any()


cdef list _read_items(object sequence):
    from itertools import islice
    try:
        length = len(sequence)
    except OverflowError:
        raise ShapeError(f"the length of the {type(sequence).__name__} overflows 64 bits") from None
    if not has_room(min(length * BYTES_PER_ITEM, INT64_MAX)):
        raise MemoryError(f"a {type(sequence).__name__} of length {length} does not fit in memory")
    cdef list items = []
    cdef Py_ssize_t wanted = 0
    reader = iter(sequence)
    while len(items) == wanted <= length:
        wanted += <int>ITEMS_PER_CHECK
        items.extend(islice(reader, <int>ITEMS_PER_CHECK))
        PyErr_CheckSignals()
    if len(items) != length:
        raise ShapeError(f"the {type(sequence).__name__} changed while it was read")
    return items


cdef bint _is_numpy_scalar_of_bytes(object node) except -1:
    """NumPy's dates, time spans and records offer their raw bytes as a buffer."""
    return type(node).__module__ == "numpy" and not is_ndarray(node) and node.dtype.kind in "mMV"


cdef object resolve(object node, object dtype, bint may_be_uneven):
    """A tensor or a list with the content of `node`; None if it is no container of numbers."""
    adapter = adapter_for(node)
    if adapter is None and isinstance(node, (list, tuple)):
        adapter = host_of_rows(node)
        if adapter is None:
            return node
        node = adapter.gather(list(node))
    if adapter is not None:
        if not may_be_uneven:
            return adapter.tensor(node, dtype)
        part = adapter.batch(node, dtype, PART_PADDING)
        return part.values if part.lengths is None else part._as_nested()
    if isinstance(node, str):
        return None
    if is_ndarray(node) and node.dtype.kind == "O":
        return _read_items(node) if node.ndim else None
    if PyObject_CheckBuffer(node):
        return None if _is_numpy_scalar_of_bytes(node) else import_buffer(node, True)
    if hasattr(node, "__dlpack__"):
        return import_dlpack(node)
    if hasattr(node, "__array__"):
        # pandas would turn a null into NaN. As an object, it is refused with its place.
        array = node.__array__(object) if _has_pandas_nulls(node) else node.__array__()
        return resolve(array, dtype, may_be_uneven) if is_ndarray(array) else None
    if PySequence_Check(node) and hasattr(node, "__len__") and not hasattr(node, "keys"):
        return _read_items(node)
    return None
