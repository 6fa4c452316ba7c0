"""The buffer protocol and NumPy, in both directions."""

from cpython.buffer cimport (
    PyBUF_ANY_CONTIGUOUS, PyBUF_C_CONTIGUOUS, PyBUF_F_CONTIGUOUS, PyBUF_FORMAT, PyBUF_FULL_RO, PyBUF_ND,
    PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release, PyBuffer_ToContiguous, PyObject_GetBuffer,
)
from cpython.mem cimport PyMem_Malloc
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.object cimport Py_TPFLAGS_HEAPTYPE, Py_TYPE, PyObject, PyObject_TypeCheck, PyTypeObject
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport strchr, strcmp

from ctensor._exchange.foreign cimport masked_places
from ctensor._exchange.ndarray cimport NPY_WRITEABLE, PY_LITTLE_ENDIAN, code_of_ndarray, ct_npy_array
from ctensor._kernels.copying.bits cimport swap_bytes
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport (
    CODE_COUNT, MAX_DIMS, NO_CODE, is_integer, is_signed, itemsize, traits_of,
)
from ctensor._runtime.layout cimport byte_span, checked_numel, is_contiguous, numel, read_sizes, swap_axes
from ctensor._runtime.storage cimport borrow_storage
from ctensor._runtime.tensor cimport allocate, read_view, tensor_on

cdef PyTypeObject* ndarray_type = NULL  # set once; NumPy's types are static
cdef int64_t NOWHERE = 0


cdef bint is_ndarray(object value) except -1:
    global ndarray_type
    cdef PyTypeObject* ancestor = Py_TYPE(value)
    if ndarray_type != NULL:
        return PyObject_TypeCheck(value, ndarray_type)
    while ancestor != NULL and strcmp(ancestor.tp_name, "numpy.ndarray") != 0:
        ancestor = ancestor.tp_base
    if ancestor == NULL or ancestor.tp_flags & Py_TPFLAGS_HEAPTYPE:
        return False
    ndarray_type = ancestor
    return True


cdef inline bint _read_steps(View* view, const Py_ssize_t* sizes, const Py_ssize_t* steps) noexcept:
    """False if an element is not aligned."""
    cdef int size = itemsize(view.code), shift = (size >> 1) - (size >> 3), axis
    cdef uintptr_t low_bits = <uintptr_t>view.data
    for axis in range(view.rank):
        view.sizes[axis], view.strides[axis] = sizes[axis], steps[axis] >> shift
        if sizes[axis] > 1:
            low_bits |= <uintptr_t>steps[axis]
    return low_bits & (size - 1) == 0


cdef bint peek_ndarray(object array, View* view) noexcept:
    """Describe an ndarray, if a tensor could share it."""
    cdef ct_npy_array* fields = <ct_npy_array*><PyObject*>array
    view.data, view.code, view.rank = fields.data, code_of_ndarray(fields), fields.rank
    if view.code == NO_CODE or view.rank > MAX_DIMS:
        return False
    return _read_steps(view, fields.sizes, fields.steps)


cdef TensorBase borrow(View* view, bint readonly, object owner):
    """A tensor on another's memory. Its storage is just what the view reaches."""
    cdef int64_t low, high
    if checked_numel(view) == 0 and view.data == NULL:  # C allows no arithmetic on a null pointer
        view.data = <char*>&NOWHERE
    byte_span(view, &low, &high)
    return tensor_on(borrow_storage(view.data + low, high - low, readonly, owner), view)


cdef int _code_of_format(const char* format, Py_ssize_t size) noexcept:
    """C's integers have several letters for one size."""
    cdef const char* letters
    cdef int code
    for code in range(CODE_COUNT if format[0] != 0 and format[1] == 0 else 0):
        letters = traits_of(code).buffer_format
        if is_integer(code):
            letters = <const char*>"bhilqn" if is_signed(code) else <const char*>"BHILQNc"
        if itemsize(code) == size and letters != NULL and strchr(letters, format[0]):
            return code
    return NO_CODE


cdef bint hold_row(object source, Py_buffer* buffer, Row* row) except -1:
    """Whether the buffer is some adjacent native elements. If so, the caller releases it."""
    PyObject_GetBuffer(source, buffer, PyBUF_FULL_RO)
    row.data, row.length = <char*>buffer.buf, buffer.len // buffer.itemsize
    row.code = _code_of_format(buffer.format, buffer.itemsize)
    if row.code != NO_CODE and row.length and buffer.ndim == 1 and buffer.suboffsets == NULL:
        if buffer.strides[0] == buffer.itemsize and <uintptr_t>row.data % buffer.itemsize == 0:
            return True
    PyBuffer_Release(buffer)
    return False


cdef TensorBase import_buffer(object source, bint may_copy):
    """A tensor on the buffer. One that cannot be shared is copied, or gives None."""
    cdef View view
    if is_ndarray(source):
        if peek_ndarray(source, &view):
            return borrow(&view, not (<ct_npy_array*><PyObject*>source).flags & NPY_WRITEABLE, source)
        if source.dtype.char not in "?bBhHiIlLqQnNpPefd":
            raise TypeError(f"a tensor cannot hold NumPy's {source.dtype}; convert it with astype()")
        if may_copy and not source.dtype.isnative:
            return import_buffer(source.astype(source.dtype.newbyteorder()), True)
    held = memoryview(source)
    cdef Py_buffer* buffer = PyMemoryView_GET_BUFFER(held)
    cdef const char* format = buffer.format
    cdef bint swapped = buffer.itemsize > 1 and format[0] != 0 and (
        strchr(">!" if PY_LITTLE_ENDIAN else "<", format[0]) != NULL
    )
    view.code = _code_of_format(
        format + (format[0] != 0 and strchr("@=<>!", format[0]) != NULL), buffer.itemsize
    )
    if view.code == NO_CODE:
        raise TypeError(f"a tensor cannot hold buffer items of format {held.format!r}")
    read_sizes(held.shape, &view)
    view.data = <char*>buffer.buf
    if _read_steps(&view, buffer.shape, buffer.strides) and not swapped and buffer.suboffsets == NULL:
        return borrow(&view, buffer.readonly, held)
    if not may_copy:
        return None
    cdef TensorBase copy = allocate(&view)
    PyBuffer_ToContiguous(view.data, buffer, numel(&view) * buffer.itemsize, b"C")
    if swapped:
        swap_bytes(bytes_at(view.data, numel(&view) * buffer.itemsize), buffer.itemsize)
    return copy


cdef bint _meets_order(View* view, int flags) noexcept:
    cdef bint row_major = is_contiguous(view)
    cdef View reverse = view[0]
    cdef int axis
    for axis in range(view.rank // 2):
        swap_axes(&reverse, axis, view.rank - 1 - axis)
    if flags & PyBUF_C_CONTIGUOUS == PyBUF_C_CONTIGUOUS or flags & PyBUF_STRIDES != PyBUF_STRIDES:
        return row_major
    if flags & PyBUF_F_CONTIGUOUS == PyBUF_F_CONTIGUOUS:
        return is_contiguous(&reverse)
    return flags & PyBUF_ANY_CONTIGUOUS != PyBUF_ANY_CONTIGUOUS or row_major or is_contiguous(&reverse)


cdef int export_buffer(TensorBase tensor, Py_buffer* buffer, int flags) except -1:
    """Fill all but `buffer.obj`. On release, `buffer.internal` goes to PyMem_Free."""
    cdef View view
    read_view(tensor, &view)
    cdef int axis, size = itemsize(view.code)
    cdef const char* format = traits_of(view.code).buffer_format
    if format == NULL:
        raise BufferError(f"the buffer protocol has no {name_of(view.code)}; use float() or DLPack")
    if not flags & (PyBUF_FORMAT | PyBUF_ND):  # `torch.asarray` asks so, and takes the bytes for float32
        raise BufferError("this function would read the tensor as plain bytes; for that, pass memoryview(t)")
    if flags & PyBUF_WRITABLE and tensor.storage.readonly:
        raise BufferError("a writable buffer was asked of a read-only tensor")
    if not _meets_order(&view, flags):
        raise BufferError("a contiguous buffer was asked of a tensor that is not; use contiguous()")
    cdef Py_ssize_t* dims = <Py_ssize_t*>PyMem_Malloc(2 * view.rank * sizeof(Py_ssize_t))
    if dims == NULL:
        raise MemoryError("cannot allocate a buffer's shape")
    for axis in range(view.rank):
        dims[axis], dims[view.rank + axis] = view.sizes[axis], view.strides[axis] * size
    buffer.buf, buffer.len, buffer.itemsize = view.data, numel(&view) * size, size
    buffer.readonly, buffer.internal, buffer.suboffsets = tensor.storage.readonly, dims, NULL
    buffer.ndim = view.rank if flags & PyBUF_ND else 1
    buffer.format = <char*>format if flags & PyBUF_FORMAT else NULL
    buffer.shape = dims if flags & PyBUF_ND and view.rank else NULL
    buffer.strides = dims + view.rank if flags & PyBUF_STRIDES == PyBUF_STRIDES and view.rank else NULL
    return 0


def from_numpy(ndarray, /):
    """A tensor that shares the memory of a NumPy array, and keeps it alive."""
    if not is_ndarray(ndarray):
        raise TypeError(f"from_numpy takes a NumPy array, not {type(ndarray).__name__}")
    if masked_places(ndarray) is not None:
        raise TypeError("an array with masked values cannot be shared; pass null_value to tensor()")
    cdef TensorBase shared = import_buffer(ndarray, False)
    if shared is None:
        raise ValueError("an array that is unaligned or byte-swapped cannot be shared; tensor() copies it")
    return shared


def to_numpy(TensorBase input not None, *, bint force=False):
    """A NumPy array that shares the tensor's memory."""
    import numpy
    if traits_of(input.code).buffer_format == NULL:
        raise TypeError(f"NumPy has no {name_of(input.code)}; use to(ctensor.float32) first")
    return numpy.asarray(memoryview(input))
