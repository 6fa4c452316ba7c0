"""The ways in: each source goes to the packer of the runtime that owns it, or is shared."""

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.stdint cimport int64_t, uintptr_t

from ctensor._engine.copying cimport copy_like
from ctensor._exchange.buffers cimport borrow, import_buffer, is_ndarray
from ctensor._exchange.dlpack cimport import_dlpack
from ctensor._pack.adapters cimport adapter_for, host_of_rows
from ctensor._pack.padding cimport code_of_batch
from ctensor._pack.write cimport pack_even, pack_padded, pack_ragged
from ctensor._runtime.dtypes cimport code_of, dtype_of, name_of
from ctensor._runtime.elements cimport NO_CODE, UINT8, itemsize
from ctensor._runtime.layout cimport (
    as_integer, checked_numel, is_contiguous, numel, read_sizes, set_contiguous_strides, shape_of,
)
from ctensor._runtime.tensor cimport read_view, view_of, with_options

from ctensor._runtime.errors import ShapeError


cdef inline object _packer_of(object data):
    """The adapter that packs all of the data, or None."""
    return host_of_rows(data) if isinstance(data, (list, tuple)) else adapter_for(data)


cdef inline object _taken_by(object adapter, object data):
    return adapter.gather(list(data)) if isinstance(data, (list, tuple)) else data


cdef inline object _dtype_or_none(int code):
    return None if code == NO_CODE else dtype_of(code)


cdef TensorBase share(object data):
    """A tensor on the memory of `data`, or None if it has none that a tensor could use."""
    if isinstance(data, TensorBase):
        return <TensorBase>data
    if isinstance(data, (list, tuple, int, float)):
        return None
    if is_ndarray(data):
        return None if data.dtype.kind == "O" else import_buffer(data, False)
    adapter = adapter_for(data)
    if adapter is not None:
        return adapter.share(data)
    if PyObject_CheckBuffer(data):
        # A NumPy scalar has a buffer, but is a number.
        return None if hasattr(data, "__array_priority__") else import_buffer(data, False)
    if hasattr(data, "__dlpack__") and not getattr(data, "requires_grad", False):
        return import_dlpack(data)
    return None


cdef TensorBase pack(object data, int code):
    """A new contiguous tensor."""
    adapter = _packer_of(data)
    if adapter is None:
        return pack_even(data, code)
    return adapter.tensor(_taken_by(adapter, data), _dtype_or_none(code))


cdef TensorBase to_tensor(object data, int code):
    """Shares if it can, and if the dtype is `code` or that is NO_CODE."""
    cdef View view
    cdef TensorBase shared = share(data)
    if shared is None:
        return pack(data, code)
    if code == NO_CODE or code == shared.code:
        return shared
    read_view(shared, &view)
    return copy_like(&view, code)


cdef TensorBase shared_or_packed(object data, int code):
    """A value to be written to `code`: what can be shared is cast later, on its way into the target."""
    cdef TensorBase value = share(data)
    return pack(data, code) if value is None else value


def tensor(data, dtype=None, *, device=None, bint requires_grad=False):
    """Copy nested data of even shape, from Python, Java or C#, into a new tensor."""
    return with_options(pack(data, code_of(dtype, NO_CODE)), device, requires_grad)


def as_tensor(data, dtype=None, device=None):
    """A tensor that shares the memory of `data` where it can, else a copy."""
    cdef TensorBase result = to_tensor(data, code_of(dtype, NO_CODE))
    return with_options(result, device, result.wants_grad)


def batch(
    rows, dtype=None, *, pad_value=0, length=None, multiple_of=1, side="right", truncate=None, out=None
):
    """Pad every uneven axis of nested data, and return the Batch.

    `length`, `multiple_of`, `side` and `truncate` apply to axis 1. `out` fixes the shape and the dtype.
    """
    return batch_with(rows, dtype, Padding(pad_value, length, multiple_of, side, truncate, out))


cdef object batch_with(object rows, object dtype, Padding padding):
    cdef int code = code_of_batch(dtype, padding)
    adapter = _packer_of(rows)
    if adapter is None:
        return pack_padded(rows, code, padding)
    return adapter.batch(_taken_by(adapter, rows), _dtype_or_none(code), padding)


def values_and_offsets(rows, dtype):
    """Rows that may differ in length on axis 1, end to end, and the offsets between them."""
    cdef int code = code_of(dtype, NO_CODE)
    adapter = _packer_of(rows)
    if adapter is None:
        return pack_ragged(rows, code)
    return adapter.ragged(_taken_by(adapter, rows), _dtype_or_none(code))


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
        raise kind(f"this {type(buffer).__name__} has no contiguous, native memory to share; tensor() copies")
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
