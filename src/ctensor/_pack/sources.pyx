"""The ways in: each source goes to the packer of the runtime that owns it, or is shared."""

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.stdint cimport int64_t, uintptr_t

from ctensor._engine.scalars cimport Scalar, python_number, read_scalar, require_scalar
from ctensor._exchange.buffers cimport borrow, import_buffer, is_ndarray
from ctensor._exchange.dlpack cimport import_dlpack
from ctensor._exchange.foreign cimport is_lazy, masked_places
from ctensor._pack.adapters cimport adapter_for, checked_buffer, host_of_rows, is_array, resolve, simplest
from ctensor._pack.casts cimport copy_checked, indices_of, misfit_error
from ctensor._pack.measure cimport EVEN, PADDED, RAGGED, Outline, fix_items, new_outline
from ctensor._pack.padding cimport as_item_shape
from ctensor._pack.ragged cimport RaggedBase, nest
from ctensor._pack.source_table cimport (
    AS_NDARRAY, BY_BUFFER, BY_DLPACK, HOST, NEVER_SHARED, PACKED, REFUSED, Source, adapter_of, source_of,
)
from ctensor._pack.write cimport pack_even, pack_padded, pack_ragged
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport MAX_DIMS, NO_CODE, UINT8, itemsize
from ctensor._runtime.layout cimport (
    as_integer, checked_numel, copy_layout, is_contiguous, numel, read_sizes, set_contiguous_strides,
    shape_of,
)
from ctensor._runtime.tensor cimport allocate_like, read_view, view_of, with_options

from _collections_abc import ValuesView

from ctensor._runtime.errors import RaggedError, ShapeError
from ctensor._runtime.wording import Phrase, message_of, spellings, type_of

cdef enum:
    QUICKLY_PACKED = 65536  # elements

# In the place of `null_value`, this marks a call that is no constructor. It has no such option for an error
# to advise, and it refuses a tensor whose gradient it would lose.
cdef object UNASKED = object()
NO_OPTION = UNASKED


cdef inline object _packer_of(object data):
    """The adapter that packs all of the data, or None."""
    return host_of_rows(data) if isinstance(data, (list, tuple)) else adapter_for(data)


cdef inline object _taken_by(object adapter, object data):
    return adapter.gather(list(data)) if isinstance(data, (list, tuple)) else data


cdef inline object _dtype_or_none(int code):
    return None if code == NO_CODE else dtype_of(code)


cdef inline object _plain(object null_value):
    """As a Python number, which every packer takes."""
    cdef Scalar number
    if null_value is None or null_value is UNASKED:
        return None
    require_scalar(null_value, &number, "null_value")
    return python_number(<char*>&number.value, number.code)


cdef int _drop_advice(object error, object null_value) except -1:
    """Every packer words its errors for a constructor."""
    message = message_of(error)
    if null_value is UNASKED and ("; pass null_value to fill" in message or message.endswith("; pass dtype")):
        error.args = (Phrase(*[text.rpartition("; pass ")[0] for text in spellings(message)]),)
    return 0


cdef inline Outline _outline(int mode, int code, object null_value):
    return new_outline(mode, code, _plain(null_value), null_value is not UNASKED)


cdef TensorBase _share(object data, int code, object null_value):
    """For the simplest form of the data. The options are for a source that can be read only once."""
    if isinstance(data, TensorBase):
        return <TensorBase>data
    if type(data) is list or type(data) is tuple:
        return None
    cdef Source source = source_of(data)
    if source.way == AS_NDARRAY:
        is_plain = data.dtype.kind != "O" and masked_places(data) is None
        return import_buffer(data, False) if is_plain else None
    if source.traits & HOST:
        shared = adapter_of(source).share(data)  # a host knows how its own types convert
        return shared if shared is None or code == NO_CODE or code == (<TensorBase>shared).code else None
    if source.way == PACKED:
        try:
            return adapter_of(source).share(data, _dtype_or_none(code), _plain(null_value))
        except TypeError as error:
            _drop_advice(error, null_value)
            raise
    if source.way == BY_DLPACK:
        if getattr(data, "requires_grad", False) or getattr(data, "is_nested", False) or is_lazy(data):
            return None
        return import_dlpack(data)
    return checked_buffer(data, False) if source.way == BY_BUFFER else None


cdef TensorBase share(object data):
    """A tensor on the memory of `data`, or None if it has none that a tensor could use."""
    return _share(simplest(data), NO_CODE, UNASKED)


cdef TensorBase pack(object data, int code, object null_value=UNASKED):
    """A new contiguous tensor."""
    data = simplest(data)
    adapter = _packer_of(data)
    try:
        if adapter is None:
            return pack_even(_outline(EVEN, code, null_value), data)
        return adapter.tensor(_taken_by(adapter, data), _dtype_or_none(code), _plain(null_value))
    except TypeError as error:
        _drop_advice(error, null_value)
        raise


cdef TensorBase copy_of(object data, int code):
    """As `pack`, for a constructor that has no `null_value`."""
    try:
        return pack(data, code, None)
    except TypeError as error:
        _drop_advice(error, UNASKED)
        raise


cdef TensorBase to_tensor(object data, int code, object null_value=UNASKED):
    """Shares if it can, and if the dtype is `code` or that is NO_CODE."""
    cdef View source, target
    data = simplest(data)
    cdef TensorBase shared = _share(data, code, null_value)
    if shared is None:
        return pack(data, code, null_value)
    if code == NO_CODE or code == shared.code:
        return shared
    read_view(shared, &source)
    copy_layout(&target, &source)
    target.code = code
    cdef TensorBase copy = allocate_like(&target, &source)
    cdef int64_t misfit = copy_checked(&target, &source)
    if misfit >= 0:
        raise misfit_error("data" + indices_of(&source, misfit), &source, misfit, code)
    return copy


cdef tuple _first_shape(object data):
    """The shape that even data must have, from its first items alone."""
    cdef list shape = []
    while isinstance(data, (list, tuple, range)) and len(shape) < MAX_DIMS:
        shape.append(len(data))
        data = data[0] if data else None
    return tuple(shape) if getattr(data, "is_nested", False) else (*shape, *getattr(data, "shape", ()))


cdef TensorBase shared_or_packed(object data, int code, double most):
    """A value for a target of at most `most` elements of `code`. An array is cast on its way in."""
    data = simplest(data)
    cdef TensorBase value = share(data)
    cdef double count = 1
    if value is not None:
        return value
    shape = _first_shape(data)
    for size in shape:
        count *= size
    if count > max(most, <double>QUICKLY_PACKED):
        raise ShapeError(f"shape {shape} does not broadcast to the target, which is smaller")
    if is_array(data) and str(getattr(data, "dtype", "")) != "object":
        code = NO_CODE
    return pack(data, code)


cdef object _arrow():
    from ctensor._pack import arrow
    return arrow


cdef object _whole_rows(object adapter, object rows, int code, object null_value):
    """A host's rows as ragged ones, which the adapter for Arrow then holds to an item shape."""
    values, offsets = adapter.ragged(_taken_by(adapter, rows), _dtype_or_none(code), _plain(null_value))
    return nest(values, offsets)


cdef object pad(object rows, int code, Padding padding, object null_value):
    """The Batch."""
    cdef Outline outline
    rows = simplest(rows)
    adapter = _packer_of(rows)
    try:
        if adapter is None:
            outline = _outline(PADDED, code, null_value)
            fix_items(outline, padding.item_shape)
            return pack_padded(outline, rows, padding)
        if padding.item_shape is not None and adapter is not _arrow():
            rows, adapter = _whole_rows(adapter, rows, code, null_value), _arrow()
        return adapter.batch(_taken_by(adapter, rows), _dtype_or_none(code), padding, _plain(null_value))
    except TypeError as error:
        _drop_advice(error, null_value)
        raise


cdef tuple _ragged_parts(object rows, int code, object null_value, tuple item_shape, bint may_nest):
    cdef Outline outline
    rows = simplest(rows)
    adapter = _packer_of(rows)
    try:
        if adapter is None:
            outline = _outline(RAGGED, code, null_value)
            fix_items(outline, item_shape)
            if not may_nest:
                outline.last_free_axis = 1
            return pack_ragged(outline, rows)
        if item_shape is None:
            return adapter.ragged(_taken_by(adapter, rows), _dtype_or_none(code), _plain(null_value))
        if adapter is not _arrow():
            rows = _whole_rows(adapter, rows, code, null_value)
        return _arrow().ragged(rows, _dtype_or_none(code), _plain(null_value), item_shape)
    except TypeError as error:
        _drop_advice(error, null_value)
        raise


def tensor(data, dtype=None, *, null_value=None, device=None, bint requires_grad=False):
    """Copy nested data of even shape, from Python, Java or C#, into a new tensor.

    A missing value is an error, unless `null_value` takes its place.

    >>> ctensor.tensor([[1, 2], [3, None]], null_value=-1).tolist()
    [[1, 2], [3, -1]]
    """
    return with_options(pack(data, code_of(dtype, NO_CODE), _plain(null_value)), device, requires_grad)


def as_tensor(data, dtype=None, device=None, *, null_value=None):
    """A tensor that shares the memory of `data` where it can, else a copy as from `tensor`.

    >>> pixels = bytearray(2)
    >>> ctensor.as_tensor(pixels)[0] = 9
    >>> list(pixels)
    [9, 0]
    """
    cdef int code = code_of(dtype, NO_CODE)
    cdef bint copies = source_of(data).traits & NEVER_SHARED
    data, null_value = simplest(data), _plain(null_value)
    copies = copies and is_ndarray(data)
    cdef TensorBase result = pack(data, code, null_value) if copies else to_tensor(data, code, null_value)
    return with_options(result, device, result.wants_grad)


def as_operand(data, dtype=None):
    """As `as_tensor`, for a call that is no constructor."""
    return to_tensor(data, code_of(dtype, NO_CODE))


def ragged_rows(rows, dtype=None, null_value=UNASKED, item_shape=None):
    """The Ragged, with as many uneven axes as the data needs."""
    cdef int code = code_of(dtype, NO_CODE)
    values, offsets = _ragged_parts(rows, code, null_value, as_item_shape(item_shape), True)
    return nest(values, offsets)


def values_and_offsets(rows, dtype, null_value=UNASKED):
    """Rows that may differ in length on axis 1 alone, end to end, and the offsets between them."""
    parts = _ragged_parts(rows, code_of(dtype, NO_CODE), null_value, None, False)
    if isinstance(parts[0], RaggedBase):
        raise RaggedError("the rows differ on a later axis than 1")
    return parts


def pieces_of(sources):
    """What `cat` and its kin are to join: a list, or a tensor whose first axis counts the pieces."""
    if hasattr(sources, "__next__"):  # which may compute each piece into the memory of the last
        return [pack(piece, NO_CODE) for piece in sources]
    if isinstance(sources, ValuesView):
        return list(sources)
    try:
        pieces = None if isinstance(sources, bytes) else resolve(sources, NO_CODE, None, True, False)
    except TypeError as error:
        _drop_advice(error, UNASKED)
        raise
    if not isinstance(pieces, (list, tuple, TensorBase)):
        raise TypeError("tensors must be a sequence, not " + type_of(sources))
    return pieces


def is_number(value):
    """Whether it is one number of any kind, or an array of rank 0."""
    cdef Scalar unused
    return read_scalar(value, &unused) or getattr(value, "ndim", None) == 0 and is_readable(value)


def is_readable(value):
    """Whether it is a number or belongs to a source. Its items are not looked at."""
    cdef Scalar unused
    if isinstance(value, TensorBase) or read_scalar(value, &unused):
        return True
    is_no_number = getattr(getattr(value, "dtype", None), "kind", None) in ("m", "M", "S", "T", "U")
    return source_of(value).way != REFUSED and not is_no_number


cdef TensorBase _contiguous_memory(object buffer, View* view, bint as_bytes):
    cdef TensorBase memory
    cdef Py_buffer* raw
    as_bytes &= PyObject_CheckBuffer(buffer) and not isinstance(buffer, TensorBase)
    if as_bytes and adapter_for(buffer) is None:
        held = memoryview(buffer)
        raw = PyMemoryView_GET_BUFFER(held)
        if "O" in held.format:
            raise TypeError("a buffer of Python objects cannot be shared")
        view.data, view.code, view.rank, view.sizes[0], view.strides[0] = <char*>raw.buf, UINT8, 1, raw.len, 1
        memory = borrow(view, raw.readonly, held) if held.c_contiguous else None
    else:
        memory = share(buffer)
    if memory is None:
        kind = ValueError if PyObject_CheckBuffer(buffer) else TypeError
        raise kind("this " + type_of(buffer) + " has no contiguous, native memory to share; tensor() copies")
    read_view(memory, view)
    if not is_contiguous(view):
        raise ValueError(f"this {type(buffer).__name__} is not contiguous; as_tensor() shares any strides")
    return memory


cdef TensorBase _reinterpreted(TensorBase memory, View* view):
    if <uintptr_t>view.data % itemsize(view.code) and numel(view):
        raise ValueError(
            f"the memory is not aligned for {name_of(view.code)}; copy it into a bytearray first"
        )
    set_contiguous_strides(view)
    return view_of(memory, view)


def from_blob(buffer, shape, dtype=None):
    """A tensor of this shape on the memory of `buffer`, which must have exactly that size."""
    cdef View view
    cdef TensorBase memory = _contiguous_memory(buffer, &view, dtype is not None)
    cdef int64_t nbytes = numel(&view) * itemsize(view.code)
    view.code = code_of(dtype, view.code)
    read_sizes(shape, &view)
    if checked_numel(&view) * itemsize(view.code) != nbytes:
        raise ShapeError(
            f"shape {shape_of(&view)} of {name_of(view.code)} takes "
            f"{numel(&view) * itemsize(view.code)} bytes, but the buffer has {nbytes}"
        )
    return _reinterpreted(memory, &view)


def frombuffer(buffer, *, dtype, count=-1, offset=0, bint requires_grad=False):
    """A tensor of `count` elements on the bytes of `buffer`, from byte `offset` on."""
    cdef View view
    cdef TensorBase memory = _contiguous_memory(buffer, &view, True)
    cdef int64_t nbytes = numel(&view) * itemsize(view.code)
    cdef int64_t first = as_integer(offset, "offset"), wanted = as_integer(count, "count")
    view.code = code_of(dtype, view.code)
    cdef int size = itemsize(view.code)
    if not 0 <= first <= nbytes:
        raise ShapeError(f"offset {first} lies outside the buffer of {nbytes} bytes")
    if wanted < 0 and (nbytes - first) % size:
        raise ShapeError(
            f"the {nbytes - first} bytes after the offset are no whole number of {name_of(view.code)}"
        )
    if wanted > (nbytes - first) // size:
        raise ShapeError(f"{wanted} elements of {name_of(view.code)} do not fit in {nbytes - first} bytes")
    view.data += first
    view.rank, view.sizes[0] = 1, (nbytes - first) // size if wanted < 0 else wanted
    return with_options(_reinterpreted(memory, &view), None, requires_grad)
