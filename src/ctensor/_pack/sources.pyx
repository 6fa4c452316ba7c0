"""The ways in: each source goes to the packer of the runtime that owns it, or is shared."""

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.stdint cimport int64_t, uintptr_t

from ctensor._engine.scalars cimport Scalar, python_number, require_scalar
from ctensor._exchange.buffers cimport borrow, import_buffer, is_ndarray
from ctensor._exchange.dlpack cimport import_dlpack
from ctensor._exchange.foreign cimport as_ndarray, has_array_interface, is_array, is_lazy, masked_places
from ctensor._pack.adapters cimport adapter_for, host_of, host_of_rows
from ctensor._pack.casts cimport copy_checked, indices_of, misfit_error
from ctensor._pack.write cimport pack_even, pack_padded, pack_ragged
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport MAX_DIMS, NO_CODE, UINT8, itemsize
from ctensor._runtime.layout cimport (
    as_integer, checked_numel, copy_layout, is_contiguous, numel, read_sizes, set_contiguous_strides,
    shape_of,
)
from ctensor._runtime.tensor cimport allocate_like, read_view, view_of, with_options

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import type_of

cdef enum:
    QUICKLY_PACKED = 65536  # elements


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
    if null_value is None:
        return None
    require_scalar(null_value, &number, "null_value")
    return python_number(<char*>&number.value, number.code)


cdef TensorBase _share(object data, int code, object null_value):
    """The dtype and `null_value` are for a source that can be read only once, and so may be copied."""
    if isinstance(data, TensorBase):
        return <TensorBase>data
    if isinstance(data, (list, tuple, int, float)):
        return None
    if is_ndarray(data):
        is_plain = data.dtype.kind != "O" and masked_places(data) is None
        return import_buffer(data, False) if is_plain else None
    adapter = adapter_for(data)
    if adapter is not None:
        if host_of(data) is None:
            return adapter.share(data, _dtype_or_none(code), null_value)
        shared = adapter.share(data)  # a host knows how its own types convert
        return shared if shared is None or code == NO_CODE or code == (<TensorBase>shared).code else None
    if PyObject_CheckBuffer(data):
        # A NumPy scalar has a buffer, but is a number.
        return None if hasattr(data, "__array_priority__") else import_buffer(data, False)
    if hasattr(data, "__dlpack__"):
        if getattr(data, "requires_grad", False) or getattr(data, "is_nested", False) or is_lazy(data):
            return None
        return import_dlpack(data)
    return share(as_ndarray(data)) if has_array_interface(data) else None


cdef TensorBase share(object data):
    """A tensor on the memory of `data`, or None if it has none that a tensor could use."""
    return _share(data, NO_CODE, None)


cdef TensorBase pack(object data, int code, object null_value=None):
    """A new contiguous tensor."""
    adapter = _packer_of(data)
    if adapter is None:
        return pack_even(data, code, null_value)
    return adapter.tensor(_taken_by(adapter, data), _dtype_or_none(code), null_value)


cdef TensorBase to_tensor(object data, int code, object null_value=None):
    """Shares if it can, and if the dtype is `code` or that is NO_CODE."""
    cdef View source, target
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
    cdef TensorBase value = share(data)
    cdef double count = 1
    if value is not None:
        return value
    shape = _first_shape(data)
    for size in shape:
        count *= size
    if count > max(most, <double>QUICKLY_PACKED):
        raise ShapeError(f"shape {shape} does not broadcast to the target, which is smaller")
    if not isinstance(data, (list, tuple)) and is_array(data) and str(getattr(data, "dtype", "")) != "object":
        code = NO_CODE
    return pack(data, code)


cdef object pad(object rows, int code, Padding padding, object null_value):
    """The Batch."""
    adapter = _packer_of(rows)
    if adapter is None:
        return pack_padded(rows, code, padding, _plain(null_value))
    return adapter.batch(_taken_by(adapter, rows), _dtype_or_none(code), padding, _plain(null_value))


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
    cdef TensorBase result = to_tensor(data, code_of(dtype, NO_CODE), _plain(null_value))
    return with_options(result, device, result.wants_grad)


def values_and_offsets(rows, dtype, null_value=None):
    """Rows that may differ in length on axis 1, end to end, and the offsets between them."""
    cdef int code = code_of(dtype, NO_CODE)
    adapter = _packer_of(rows)
    if adapter is None:
        return pack_ragged(rows, code, _plain(null_value))
    return adapter.ragged(_taken_by(adapter, rows), _dtype_or_none(code), _plain(null_value))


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
