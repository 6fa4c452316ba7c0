"""Turns data that is no list, tuple or number into tensors and lists, as the table of sources says."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT64_MAX, int64_t

from ctensor._engine.copying cimport contiguous_copy
from ctensor._engine.gradients cimport refuse_tracked
from ctensor._engine.scalars cimport Scalar, read_scalar
from ctensor._exchange.buffers cimport import_buffer, peek_ndarray
from ctensor._exchange.dlpack cimport import_dlpack
from ctensor._exchange.foreign cimport as_ndarray, is_missing, masked_places, pandas_columns
from ctensor._pack.batch cimport as_nested
from ctensor._pack.casts cimport indices_of
from ctensor._pack.columns cimport side_by_side, table_code
from ctensor._pack.lists cimport item_at, length_of
from ctensor._pack.padding cimport Padding
from ctensor._pack.source_table cimport (
    AS_FRAME, AS_NDARRAY, BY_BUFFER, BY_DLPACK, COMPUTED_ITEMS, CONVERTED, HOST, IN_PLACE, OPERAND, PACKED,
    REFUSED, REGISTERED, STORED_ITEMS, Source, Way, adapter_of, source_of,
)
from ctensor._runtime.dtypes cimport dtype_of
from ctensor._runtime.elements cimport MAX_DIMS, NO_CODE, itemsize
from ctensor._runtime.layout cimport View, checked_numel, numel, read_sizes, set_contiguous_strides
from ctensor._runtime.storage cimport has_room
from ctensor._runtime.tensor cimport TensorBase, read_view, view_of

from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.wording import function, message_of, type_of

cdef enum:
    ITEMS_PER_CHECK = 65536
    MOST_OBJECTS_AT_ONCE = 1 << 22  # whose lists need no look at the memory or at Ctrl-C
    BYTES_PER_CHECK = 32 << 20

cdef tuple ERRORS_TO_PLACE = (
    TypeError, ValueError, BufferError, MemoryError, OverflowError, ShapeError, RaggedError
)
cdef Padding PART_PADDING = Padding()
PART_PADDING.for_a_part = True


cdef inline bint _is_plain(object value) noexcept:
    """Whether it needs no look at the table."""
    kind = type(value)
    return kind is list or kind is tuple or kind is float or kind is int or isinstance(value, TensorBase)


cdef object host_of(object value):
    """The adapter for a Java or C# object, else None. Boxed numbers count as Python's."""
    if type(type(value)) is type or _is_plain(value):
        return None
    cdef Source source = source_of(value)
    return adapter_of(source) if source.traits & HOST else None


cdef object host_of_rows(object rows):
    """The adapter, if all items of a list or tuple belong to one runtime, else None."""
    host = host_of(item_at(rows, 0))
    if host is not None:
        for row in rows:
            if host_of(row) is not host:
                return None
    return host


cdef object adapter_for(object value):
    if _is_plain(value):
        return None
    cdef Source source = source_of(value)
    return adapter_of(source) if source.way == PACKED else None


cdef bint is_array(object value) except -1:
    """Whether it is another library's array, and so may be an operand."""
    if _is_plain(value):
        return False
    cdef Source source = source_of(value)
    return source.traits & OPERAND or (source.way != REFUSED and hasattr(value, "__array__"))


cdef object simplest(object value):
    """What the functions of the table make of a value. Each runs once."""
    cdef Source source
    cdef int _turn
    for _turn in range(MAX_DIMS):
        if _is_plain(value):
            return value
        source = source_of(value)
        if source.way != CONVERTED:
            return value
        value = source.how(value)
    raise TypeError("the source for " + type_of(value) + " never arrives at numbers")


cdef int place_error(object error, str place) except -1:
    """Reword an error in a part of the data as one of the whole. Other libraries' kinds are left alone."""
    if type(error) in ERRORS_TO_PLACE and place != "data":
        message = message_of(error)
        message = message.replace("data[", place + "[") if "data[" in message else f"{place}: " + message
        error.args = (message,)
    return 0


cdef object checked_buffer(object value, bint may_copy):
    """A tensor, or None as from `import_buffer`. Bytes may be only how a sequence stores other items."""
    cdef TensorBase tensor = import_buffer(value, may_copy)
    cdef bint is_vector = tensor is not None and tensor.rank == 1
    if is_vector and hasattr(value, "__len__") and len(value) != tensor.sizes[0]:
        raise _unknown_layout(value, "a buffer that does not hold its items")
    return tensor


cdef object _unknown_layout(object value, str trait):
    return TypeError(
        "this " + type_of(value) + f" has {trait}; convert it to an array, or add it with "
        + function("register_source")
    )


cdef Py_ssize_t _checked_length(object sequence) except -1:
    try:
        length = len(sequence)
    except OverflowError:
        raise ShapeError(f"the length of the {type(sequence).__name__} overflows 64 bits") from None
    if not has_room(min(length * BYTES_PER_ITEM, INT64_MAX)):
        raise MemoryError(f"a {type(sequence).__name__} of length {length} does not fit in memory")
    return length


cdef list _as_long_as(list items, Py_ssize_t length, object sequence):
    if len(items) != length:
        raise ShapeError(f"the {type(sequence).__name__} changed while it was read")
    return items


cdef list _stored_items(object sequence):
    cdef list items = []
    cdef Py_ssize_t wanted = 0, length = _checked_length(sequence)
    if length <= ITEMS_PER_CHECK:
        return _as_long_as(list(sequence), length, sequence)
    from itertools import islice
    reader = iter(sequence)
    while len(items) == wanted <= length:
        wanted += <int>ITEMS_PER_CHECK
        items.extend(islice(reader, <int>ITEMS_PER_CHECK))
        PyErr_CheckSignals()
    return _as_long_as(items, length, sequence)


cdef int _refuse_axes(object sequence) except -1:
    """A sequence that states more axes than one may well give its elements flat."""
    for name in "shape", "ndim", "rank", "dims", "dimensions":
        stated = getattr(sequence, name, None)
        rank = len(stated) if isinstance(stated, (tuple, list)) else stated
        if isinstance(rank, int) and rank != 1:
            raise _unknown_layout(sequence, f"the {name} {stated}, but no known layout")
    return 0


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
        if array.ndim > 1 and 0 < array.size <= MOST_OBJECTS_AT_ONCE:
            return array.tolist()
        if array.ndim:
            return _stored_items(array)
        return array.item() if _is_one_number(array.item()) else array
    if masked_places(array) is None:
        return import_buffer(array, True)
    return _filled([array], array.shape, code, null_value)


cdef bint _is_numpy_number(object dtype) except -1:
    return hasattr(dtype, "isnative") and dtype.kind in "biuf"


cdef object _resolve_frame(object frame, int code, object null_value):
    """Column by column, since pandas would make Python objects of columns that differ or may hold nulls."""
    if frame.shape[1] == 0:
        return _resolve_ndarray(as_ndarray(frame), code, null_value)
    dtypes = set(frame.dtypes)
    if len(dtypes) == 1 and _is_numpy_number(dtypes.pop()):
        return _resolve_ndarray(frame.to_numpy(), code, null_value)
    columns = pandas_columns(frame)
    if columns is None:
        return list(zip(*[column.tolist() for _, column in frame.items()]))
    return _filled(columns, frame.shape, code, null_value)


@cython.final
@cython.no_gc
@cython.freelist(2)
cdef class _Resolver:
    """What one call asks of its data."""

    cdef int code
    cdef object null_value
    cdef bint may_be_uneven
    cdef bint drops_gradients
    cdef int64_t unchecked_bytes  # of copies
    cdef int depth  # of the item that is being copied
    cdef int64_t path[MAX_DIMS + 1]

    cdef object packed_by(self, object adapter, object node):
        dtype = None if self.code == NO_CODE else dtype_of(self.code)
        if self.may_be_uneven:
            return as_nested(adapter.batch(node, dtype, PART_PADDING, self.null_value))
        return adapter.tensor(node, dtype, self.null_value)

    cdef object resolve(self, object node, bint within_copy):
        node = simplest(node)
        if isinstance(node, TensorBase) or is_missing(node):
            return node
        cdef Source source = source_of(node)
        if source.way == IN_PLACE:
            host = host_of_rows(node)
            return node if host is None else self.packed_by(host, host.gather(list(node)))
        if source.way == PACKED:
            return self.packed_by(adapter_of(source), node)
        if source.way == AS_NDARRAY:
            return _resolve_ndarray(node, self.code, self.null_value)
        if source.way == AS_FRAME:
            return _resolve_frame(node, self.code, self.null_value)
        if source.way == BY_DLPACK:
            if not self.drops_gradients:
                refuse_tracked(node)
            return list(node.unbind()) if getattr(node, "is_nested", False) else import_dlpack(node)
        if source.way == BY_BUFFER:
            return checked_buffer(node, True)
        if source.way == STORED_ITEMS:
            return _stored_items(node)
        if source.way == COMPUTED_ITEMS:
            _refuse_axes(node)
            return node if within_copy else self.copy_all(node)
        return node

    cdef list copy_all(self, object sequence):
        try:
            return self.copy_items(sequence)
        except Exception as error:
            place_error(error, "data" + "".join([f"[{self.path[i]}]" for i in range(self.depth)]))
            raise

    cdef list copy_items(self, object sequence):
        """Each item is copied as it comes, since the next one may be computed into the same memory."""
        cdef list items = []
        cdef Py_ssize_t length = _checked_length(sequence)
        cdef int depth = self.depth
        if depth == MAX_DIMS:
            self.depth = 0
            raise ShapeError(f"data is nested more than {<int>MAX_DIMS} deep; does it contain itself?")
        for item in sequence:
            if type(item) is not float and type(item) is not int:
                self.path[depth], self.depth = len(items), depth + 1
                item = self.copy_item(item)
                self.depth = depth
            items.append(item)
            self.count_bytes(BYTES_PER_ITEM)
            if len(items) > length:
                break
        return _as_long_as(items, length, sequence)

    cdef object copy_item(self, object item):
        cdef View view
        cdef Way way = source_of(item).way
        if way == IN_PLACE and (length_of(item) == 0 or host_of(item_at(item, 0)) is None):
            return self.copy_items(item)
        if way != AS_NDARRAY or hasattr(item, "mask") or not peek_ndarray(item, &view):
            if _is_one_number(item):
                return item
            item = self.resolve(item, True)
            if not isinstance(item, TensorBase):
                return self.copy_items(item) if source_of(item).way in (IN_PLACE, COMPUTED_ITEMS) else item
            read_view(<TensorBase>item, &view)
        copy = contiguous_copy(&view, view.code)
        self.count_bytes(numel(&view) * itemsize(view.code) + 4 * BYTES_PER_ITEM)
        return copy

    cdef inline int count_bytes(self, int64_t nbytes) except -1:
        self.unchecked_bytes += nbytes
        if self.unchecked_bytes >= BYTES_PER_CHECK:
            self.unchecked_bytes = 0
            PyErr_CheckSignals()
            if not has_room(4 * BYTES_PER_CHECK):
                raise MemoryError("the rows up to here have filled the memory; pass them as arrays")
        return 0


cdef bint _is_one_number(object item) except -1:
    cdef Scalar unused
    return not isinstance(item, TensorBase) and not source_of(item).traits & REGISTERED and (
        read_scalar(item, &unused)
    )


cdef object resolve(object node, int code, object null_value, bint may_be_uneven, bint drops_gradients):
    """A tensor or a list with the content of `node`, or else the simplest object that it stands for."""
    cdef _Resolver resolver = _Resolver.__new__(_Resolver)
    resolver.code, resolver.null_value = code, null_value
    resolver.may_be_uneven, resolver.drops_gradients = may_be_uneven, drops_gradients
    return resolver.resolve(node, False)
