"""DLPack in both directions, versioned and legacy, and the hand-off to PyTorch that rests on it."""

from cpython.object cimport PyObject
from cpython.pycapsule cimport (
    PyCapsule_CheckExact, PyCapsule_GetPointer, PyCapsule_IsValid, PyCapsule_New, PyCapsule_SetName,
)
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free, llabs, malloc

from ctensor._engine.copying cimport copy_like
from ctensor._exchange.buffers cimport borrow
from ctensor._runtime.elements cimport (
    BFLOAT16, BOOL, CODE_COUNT, MAX_DIMS, NO_CODE, is_float, is_signed, itemsize,
)
from ctensor._runtime.layout cimport checked_numel, set_contiguous_strides
from ctensor._runtime.tensor cimport read_view, view_of

from ctensor._runtime.device import require_cpu
from ctensor._runtime.errors import ShapeError


cdef extern from "Python.h":
    bint Py_IsInitialized() nogil

cdef enum:
    CPU_DEVICE = 1
    PINNED_DEVICE = 3
    READ_ONLY_FLAG = 1
    COPIED_FLAG = 2

cdef struct Description:
    void* data
    int32_t device_type
    int32_t device_id
    int32_t ndim
    uint8_t kind
    uint8_t bits
    uint16_t lanes
    int64_t* shape
    int64_t* strides
    uint64_t byte_offset

cdef struct Legacy:
    Description description
    void* context
    void (*deleter)(Legacy*) noexcept nogil

cdef struct Versioned:
    uint32_t major
    uint32_t minor
    void* context
    void (*deleter)(Versioned*) noexcept nogil
    uint64_t flags
    Description description

ctypedef int (*Describe)(PyObject* source, Description* description) except -1

# The table that a type offers as `__dlpack_c_exchange_api__`.
cdef struct ExchangeTable:
    uint32_t major
    uint32_t minor
    void* older_table
    void* unused_entries[3]
    Describe describe

cdef const char* LEGACY = "dltensor"
cdef const char* VERSIONED = "dltensor_versioned"
cdef object peeked_type = None
cdef Describe peeked_describe = NULL


cdef inline uint8_t _kind(int code) noexcept nogil:
    return 6 if code == BOOL else 4 if code == BFLOAT16 else 2 if is_float(code) else not is_signed(code)


cdef inline int _code_of(const Description* given) noexcept:
    cdef int code
    for code in range(CODE_COUNT if given.lanes == 1 else 0):
        if 8 * itemsize(code) == given.bits and _kind(code) == given.kind:
            return code
    return NO_CODE


cdef int _read_description(const Description* given, View* view) except -1:
    cdef int axis
    cdef double reach = 0
    if given.device_type != CPU_DEVICE and given.device_type != PINNED_DEVICE:
        raise BufferError(f"the tensor is on DLPack device {given.device_type}; move it to the CPU first")
    view.code = _code_of(given)
    if view.code == NO_CODE:
        raise TypeError(
            f"a tensor cannot hold DLPack's type {given.kind} of {given.lanes} x {given.bits} bits"
        )
    if not 0 <= given.ndim <= MAX_DIMS or (given.ndim and given.shape == NULL):
        raise ShapeError(f"a tensor has 0 to {<int>MAX_DIMS} axes, each with a size; this has {given.ndim}")
    view.data, view.rank = <char*>(<uintptr_t>given.data + given.byte_offset), given.ndim
    for axis in range(view.rank):
        view.sizes[axis] = given.shape[axis]
    cdef bint empty = checked_numel(view) == 0
    set_contiguous_strides(view)
    for axis in range(0 if given.strides == NULL else view.rank):
        view.strides[axis] = given.strides[axis]
        reach += abs(<double>view.strides[axis]) * max(view.sizes[axis] - 1, 0)
    if reach * itemsize(view.code) >= <double>(INT64_MAX // 2):
        raise ShapeError("the strides of the DLPack tensor overflow 64 bits")
    if not empty and (given.data == NULL or <uintptr_t>view.data & (itemsize(view.code) - 1)):
        raise BufferError("the data of the DLPack tensor is null or unaligned")
    if empty:  # its address and strides may be anything
        view.data = NULL
        set_contiguous_strides(view)
    return 0


cdef bint peek_dlpack(object source, View* view) except -1:
    """Describe a tensor of a library that can say so without a capsule. Valid until Python code runs."""
    global peeked_type, peeked_describe
    cdef ExchangeTable* table
    cdef Description description
    if type(source) is not peeked_type:
        capsule = getattr(type(source), "__dlpack_c_exchange_api__", None)
        if not PyCapsule_IsValid(capsule, "dlpack_exchange_api"):
            return False
        table = <ExchangeTable*>PyCapsule_GetPointer(capsule, "dlpack_exchange_api")
        if table.major != 1 or table.describe == NULL:
            return False
        peeked_type, peeked_describe = type(source), table.describe
    peeked_describe(<PyObject*>source, &description)
    _read_description(&description, view)
    return True


cdef void _delete_legacy(void* managed) noexcept:
    if (<Legacy*>managed).deleter != NULL:
        (<Legacy*>managed).deleter(<Legacy*>managed)


cdef void _delete_versioned(void* managed) noexcept:
    if (<Versioned*>managed).deleter != NULL:
        (<Versioned*>managed).deleter(<Versioned*>managed)


cdef TensorBase _consume(object capsule):
    """A capsule that is refused stays its producer's to free."""
    cdef View view
    cdef TensorBase tensor
    cdef bint versioned = PyCapsule_IsValid(capsule, VERSIONED), readonly = False
    if not versioned and not PyCapsule_IsValid(capsule, LEGACY):
        raise ValueError("this is no DLPack capsule, or it was used already")
    cdef void* managed = PyCapsule_GetPointer(capsule, VERSIONED if versioned else LEGACY)
    if versioned:
        if (<Versioned*>managed).major != 1:
            raise BufferError(f"DLPack version {(<Versioned*>managed).major} is not supported")
        readonly = (<Versioned*>managed).flags & READ_ONLY_FLAG
    _read_description(&(<Versioned*>managed).description if versioned else <Description*>managed, &view)
    tensor = borrow(&view, readonly, None)
    if versioned:
        PyCapsule_SetName(capsule, "used_dltensor_versioned")
        tensor.storage.release = _delete_versioned
    else:
        PyCapsule_SetName(capsule, "used_dltensor")
        tensor.storage.release = _delete_legacy
    tensor.storage.context = managed
    return tensor


cdef TensorBase import_dlpack(object source):
    cdef View view
    if isinstance(source, TensorBase):
        read_view(source, &view)
        return view_of(source, &view)
    if PyCapsule_CheckExact(source):
        return _consume(source)
    if not hasattr(source, "__dlpack__"):
        raise TypeError(f"from_dlpack takes an object with __dlpack__, not {type(source).__name__}")
    try:
        capsule = source.__dlpack__(max_version=(1, 0))
    except TypeError:
        capsule = source.__dlpack__()  # a producer from before DLPack 1.0
    return _consume(capsule)


def from_dlpack(ext_tensor, *, device=None, copy=None):
    """A tensor that shares the memory of any DLPack tensor on the CPU, and keeps it alive."""
    cdef View view
    require_cpu(device)
    cdef TensorBase shared = import_dlpack(ext_tensor)
    read_view(shared, &view)
    return copy_like(&view, view.code) if copy else shared


cdef void _free_export(void* managed, void* storage) noexcept nogil:
    free(managed)
    if Py_IsInitialized():  # a consumer may outlive the interpreter
        with gil:
            Py_XDECREF(<PyObject*>storage)


cdef void _free_legacy(Legacy* managed) noexcept nogil:
    _free_export(managed, managed.context)


cdef void _free_versioned(Versioned* managed) noexcept nogil:
    _free_export(managed, managed.context)


cdef void _free_unused(object capsule) noexcept:
    if PyCapsule_IsValid(capsule, VERSIONED):
        _delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED))
    elif PyCapsule_IsValid(capsule, LEGACY):
        _delete_legacy(PyCapsule_GetPointer(capsule, LEGACY))


cdef object _capsule(TensorBase tensor, bint versioned, uint64_t flags):
    cdef int axis, rank = tensor.rank
    cdef size_t header = sizeof(Versioned) if versioned else sizeof(Legacy)
    cdef char* managed = <char*>malloc(header + 2 * rank * sizeof(int64_t))
    if managed == NULL:
        raise MemoryError("cannot allocate a DLPack capsule")
    cdef int64_t* dims = <int64_t*>(managed + header)
    for axis in range(rank):
        dims[axis], dims[rank + axis] = tensor.sizes[axis], llabs(tensor.strides[axis])
    cdef Description description = Description(
        tensor.data, CPU_DEVICE, 0, rank, _kind(tensor.code), 8 * itemsize(tensor.code), 1,
        dims, dims + rank, 0
    )
    if versioned:
        (<Versioned*>managed)[0] = Versioned(1, 0, <void*>tensor.storage, _free_versioned, flags, description)
    else:
        (<Legacy*>managed)[0] = Legacy(description, <void*>tensor.storage, _free_legacy)
    try:
        capsule = PyCapsule_New(managed, VERSIONED if versioned else LEGACY, _free_unused)
    except MemoryError:
        free(managed)
        raise
    Py_INCREF(tensor.storage)
    return capsule


def to_dlpack(TensorBase input not None, *, stream=None, max_version=None, dl_device=None, copy=None):
    """A DLPack capsule on the tensor's memory. Negative strides are copied, since PyTorch aborts on them."""
    cdef View view
    cdef int axis
    cdef bint versioned = max_version is not None and max_version[0] >= 1, copies = copy, backwards = False
    if stream is not None and stream != -1:
        raise ValueError(f"a tensor on the CPU takes no stream, but got {stream}")
    if dl_device is not None and tuple(dl_device) != (CPU_DEVICE, 0):
        raise BufferError(f"cannot export to DLPack device {dl_device}; use to_torch(device=...)")
    read_view(input, &view)
    for axis in range(view.rank):
        backwards |= view.strides[axis] < 0 and view.sizes[axis] > 1
    if backwards and copy is not None and not copies:
        raise BufferError("a view with a negative step is exported as a copy, which copy=False forbids")
    if copies or backwards:
        return _capsule(copy_like(&view, view.code), versioned, COPIED_FLAG)
    if input.storage.readonly and not versioned:
        raise BufferError(
            "DLPack before 1.0 cannot mark memory read-only; pass max_version=(1, 0) or copy=True"
        )
    return _capsule(input, versioned, READ_ONLY_FLAG if input.storage.readonly else 0)


def dlpack_device(TensorBase input not None):
    return (CPU_DEVICE, 0)


def to_torch(TensorBase input not None, device=None):
    """A PyTorch tensor. On the CPU it shares memory, unless that is read-only or has a negative step."""
    import torch
    result = torch.from_dlpack(to_dlpack(input, copy=True if input.storage.readonly else None))
    if device is not None:
        result = result.to(device if isinstance(device, int) else str(device))
    return result.requires_grad_(input.wants_grad)
