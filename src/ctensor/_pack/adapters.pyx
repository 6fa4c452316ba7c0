"""Recognises data that is no list, tuple or number, and turns it into tensors and lists.

An adapter is a module that packs one runtime's data itself, with the functions `tensor`, `share`,
`batch` and `ragged`. It is imported when its data first turns up.
"""

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.exc cimport PyErr_CheckSignals
from cpython.sequence cimport PySequence_Check
from libc.stdint cimport INT64_MAX, int64_t

from ctensor._exchange.buffers cimport import_buffer, is_ndarray
from ctensor._exchange.dlpack cimport import_dlpack
from ctensor._exchange.foreign cimport as_ndarray, has_array_interface, masked_places, pandas_columns
from ctensor._pack.batch cimport as_nested
from ctensor._pack.casts cimport indices_of
from ctensor._pack.columns cimport side_by_side, table_code
from ctensor._pack.lists cimport item_at
from ctensor._pack.padding cimport Padding
from ctensor._runtime.dtypes cimport dtype_of
from ctensor._runtime.elements cimport NO_CODE
from ctensor._runtime.layout cimport View, checked_numel, read_sizes, set_contiguous_strides
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase, view_of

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
    host = host_of(item_at(rows, 0))
    if host is not None:
        for row in rows:
            if host_of(row) is not host:
                return None
    return host


cdef bint _is_arrow(object value) except -1:
    if isinstance(value, (list, tuple, TensorBase)) or is_ndarray(value):
        return False
    # pandas offers Arrow for all its data, but needs pyarrow to convert what it does not keep that way.
    if hasattr(value, "isna"):
        return value.ndim == 1 and hasattr(value.dtype, "pyarrow_dtype")
    if not hasattr(value, "__arrow_c_array__") and not hasattr(value, "__arrow_c_stream__"):
        return False
    return not has_array_interface(value)  # as an Arrow column, an image loses its shape


cdef object adapter_for(object value):
    host = host_of(value)
    return _load("ctensor._pack.arrow") if host is None and _is_arrow(value) else host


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
    return type(node).__module__ == "numpy" and node.dtype.kind in "mMV"


cdef TensorBase _filled(list arrays, tuple shape, int code, object null_value):
    """The elements of ndarrays of one size, any of them masked, side by side in a tensor of this shape."""
    cdef View view
    cdef list columns = []
    read_sizes(shape, &view)
    for array in arrays:
        mask = masked_places(array)
        missing = None if mask is None else import_buffer(mask.ravel() != 0, True)
        columns.append((import_buffer(array.ravel(), True), missing))
    view.code = table_code([(<TensorBase>each).code for each, _ in columns]) if code == NO_CODE else code
    cdef int64_t rows = checked_numel(&view) // len(columns)
    cdef TensorBase flat = side_by_side(
        columns, rows, view.code, null_value, lambda position: "data" + indices_of(&view, position)
    )
    view.data = flat.data
    set_contiguous_strides(&view)
    return view_of(flat, &view)


cdef object _resolve_ndarray(object array, int code, object null_value):
    if array.dtype.kind == "O":
        return _read_items(array) if array.ndim else None
    if masked_places(array) is None:
        return import_buffer(array, True)
    return _filled([array], array.shape, code, null_value)


cdef object _resolve_frame(object frame, int code, object null_value):
    """Column by column, since pandas would make Python objects of columns that differ or may hold nulls."""
    columns = pandas_columns(frame)
    if columns is None:
        return list(zip(*[column.tolist() for _, column in frame.items()]))
    return _filled(columns, frame.shape, code, null_value)


cdef object resolve(object node, int code, object null_value, bint may_be_uneven):
    """A tensor or a list with the content of `node`; None if it is no container of numbers."""
    adapter = adapter_for(node)
    if adapter is None and isinstance(node, (list, tuple)):
        adapter = host_of_rows(node)
        if adapter is None:
            return node
        node = adapter.gather(list(node))
    if adapter is not None:
        dtype = None if code == NO_CODE else dtype_of(code)
        if not may_be_uneven:
            return adapter.tensor(node, dtype, null_value)
        return as_nested(adapter.batch(node, dtype, PART_PADDING, null_value))
    if isinstance(node, str):
        return None
    if is_ndarray(node):
        return _resolve_ndarray(node, code, null_value)
    if PyObject_CheckBuffer(node):
        return None if _is_numpy_scalar_of_bytes(node) else import_buffer(node, True)
    if hasattr(node, "__dlpack__"):
        return list(node.unbind()) if getattr(node, "is_nested", False) else import_dlpack(node)
    if hasattr(node, "convert_dtypes") and node.ndim == 2 and node.shape[1]:
        return _resolve_frame(node, code, null_value)
    if hasattr(node, "__array__") or has_array_interface(node):
        return _resolve_ndarray(as_ndarray(node), code, null_value)
    if PySequence_Check(node) and hasattr(node, "__len__") and not hasattr(node, "keys"):
        return _read_items(node)
    return None
