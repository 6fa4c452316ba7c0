"""DLPack in both directions, versioned and legacy, and the hand-off to PyTorch that rests on it."""

from cpython.object cimport PyObject
from cpython.pycapsule cimport (
    PyCapsule_CheckExact, PyCapsule_GetPointer, PyCapsule_IsValid, PyCapsule_New, PyCapsule_SetName,
)
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t, uintptr_t
from libc.stdlib cimport free, llabs, malloc

from ctensor._engine.copying cimport copy_like
from ctensor._exchange.buffers cimport borrow, is_ndarray
from ctensor._exchange.dlpack_abi cimport (
    DLPACK_FLAG_BITMASK_IS_COPIED, DLPACK_FLAG_BITMASK_READ_ONLY, DLDataType, DLDevice, DLManagedTensor,
    DLManagedTensorVersioned, DLPackExchangeAPI, DLPackVersion, DLTensor, kDLBfloat, kDLBool, kDLComplex,
    kDLCPU, kDLCUDAHost, kDLFloat, kDLInt, kDLUInt,
)
from ctensor._exchange.foreign cimport in_memory, is_lazy, masked_places, overrides_dispatch
from ctensor._runtime.elements cimport BFLOAT16, BOOL, CODE_COUNT, MAX_DIMS, is_float, is_signed, itemsize
from ctensor._runtime.layout cimport checked_numel, set_contiguous_strides
from ctensor._runtime.storage cimport Storage
from ctensor._runtime.tensor cimport read_view, view_of

from ctensor._runtime.device import require_cpu
from ctensor._runtime.errors import ShapeError


cdef extern from "Python.h":
    bint Py_IsInitialized() nogil

cdef const char* LEGACY = "dltensor"
cdef const char* VERSIONED = "dltensor_versioned"


cdef inline uint8_t _kind(int code) noexcept nogil:
    if is_float(code):
        return kDLBfloat if code == BFLOAT16 else kDLFloat
    return kDLBool if code == BOOL else kDLInt if is_signed(code) else kDLUInt


cdef inline int _code_of(DLDataType given) except -1:
    cdef int code
    for code in range(CODE_COUNT if given.lanes == 1 else 0):
        if 8 * itemsize(code) == given.bits and _kind(code) == given.code:
            return code
    # All kinds after bool are floats of 8 bits or fewer.
    kind = "complex" if given.code == kDLComplex else "float" if given.code > kDLBool else "bits"
    raise TypeError(
        f"a tensor cannot hold {kind}{given.bits} (DLPack's type {given.code}, in {given.lanes} lanes)"
    )


cdef int _read_description(const DLTensor* given, View* view) except -1:
    cdef int axis, device = given.device.device_type
    cdef double reach = 0
    if device != kDLCPU and device != kDLCUDAHost:
        raise BufferError(f"the tensor is on DLPack device {device}; move it to the CPU first")
    view.code = _code_of(given.dtype)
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


cdef Describe describer_of(object kind) except? NULL:
    """The function with which a class describes its tensors without a capsule, or NULL."""
    capsule = getattr(kind, "__dlpack_c_exchange_api__", None)
    if not PyCapsule_IsValid(capsule, "dlpack_exchange_api") or overrides_dispatch(kind):
        return NULL
    cdef DLPackExchangeAPI* table = <DLPackExchangeAPI*>PyCapsule_GetPointer(capsule, "dlpack_exchange_api")
    return table.dltensor_from_py_object_no_sync if table.header.version.major == 1 else NULL


cdef bint peek_dlpack(Describe describe, object source, View* view) except -1:
    """The view is valid until Python code runs. Where there is none, `import_dlpack` says why."""
    cdef DLTensor description
    try:
        describe(<PyObject*>source, &description)
        _read_description(&description, view)
    except Exception:
        return False
    return True


cdef void _delete_legacy(void* managed) noexcept:
    if (<DLManagedTensor*>managed).deleter != NULL:
        (<DLManagedTensor*>managed).deleter(<DLManagedTensor*>managed)


cdef void _delete_versioned(void* managed) noexcept:
    if (<DLManagedTensorVersioned*>managed).deleter != NULL:
        (<DLManagedTensorVersioned*>managed).deleter(<DLManagedTensorVersioned*>managed)


cdef TensorBase _consume(object capsule, bint known_writable):
    """A capsule that is refused stays its producer's to free. A legacy one cannot say if it is writable."""
    cdef View view
    cdef TensorBase tensor
    cdef bint versioned = PyCapsule_IsValid(capsule, VERSIONED), readonly = not known_writable
    if not versioned and not PyCapsule_IsValid(capsule, LEGACY):
        raise ValueError("this is no DLPack capsule, or it was used already")
    cdef void* managed = PyCapsule_GetPointer(capsule, VERSIONED if versioned else LEGACY)
    cdef DLManagedTensorVersioned* header = <DLManagedTensorVersioned*>managed
    if versioned:
        if header.version.major != 1:
            raise BufferError(f"DLPack version {header.version.major} is not supported")
        readonly = header.flags & DLPACK_FLAG_BITMASK_READ_ONLY
    _read_description(&header.dl_tensor if versioned else &(<DLManagedTensor*>managed).dl_tensor, &view)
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
        return _consume(source, False)
    if not hasattr(source, "__dlpack__"):
        raise TypeError(f"from_dlpack takes an object with __dlpack__, not {type(source).__name__}")
    source = in_memory(source)
    try:
        capsule = source.__dlpack__(max_version=(1, 0))
    except TypeError:
        capsule = source.__dlpack__()  # a producer from before DLPack 1.0
    except RuntimeError as error:  # PyTorch's go on with a C++ trace
        cause = str(error).partition("\n")[0]
        raise BufferError(f"the {type(source).__name__} has no memory to read: {cause}") from None
    # PyTorch has no read-only tensors, and NumPy 1 exports no read-only array.
    return _consume(capsule, hasattr(source, "resolve_neg") or is_ndarray(source))


def from_dlpack(ext_tensor, *, device=None, copy=None):
    """A tensor that shares the memory of any DLPack tensor on the CPU, and keeps it alive."""
    cdef View view
    require_cpu(device)
    if is_ndarray(ext_tensor) and masked_places(ext_tensor) is not None:
        raise TypeError("an array with masked values cannot be shared; pass null_value to tensor()")
    if not copy and getattr(ext_tensor, "requires_grad", False) and not isinstance(ext_tensor, TensorBase):
        raise BufferError("a tensor that requires gradients cannot be shared; detach() it first")
    if copy is not None and not copy and is_lazy(ext_tensor):
        raise BufferError("a lazily negated view is read as a copy, which copy=False forbids")
    cdef TensorBase shared = import_dlpack(ext_tensor)
    read_view(shared, &view)
    return copy_like(&view, view.code) if copy else shared


cdef void _free_export(void* managed, void* storage) noexcept nogil:
    free(managed)
    if Py_IsInitialized():  # a consumer may outlive the interpreter
        with gil:
            Py_XDECREF(<PyObject*>storage)


cdef void _free_legacy(DLManagedTensor* managed) noexcept nogil:
    _free_export(managed, managed.manager_ctx)


cdef void _free_versioned(DLManagedTensorVersioned* managed) noexcept nogil:
    _free_export(managed, managed.manager_ctx)


cdef void _free_unused(object capsule) noexcept:
    if PyCapsule_IsValid(capsule, VERSIONED):
        _delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED))
    elif PyCapsule_IsValid(capsule, LEGACY):
        _delete_legacy(PyCapsule_GetPointer(capsule, LEGACY))


cdef object _capsule(Storage storage, const View* view, bint versioned, uint64_t flags):
    cdef int axis, rank = view.rank
    cdef size_t header = sizeof(DLManagedTensorVersioned) if versioned else sizeof(DLManagedTensor)
    cdef char* managed = <char*>malloc(header + 2 * rank * sizeof(int64_t))
    if managed == NULL:
        raise MemoryError("cannot allocate a DLPack capsule")
    cdef int64_t* dims = <int64_t*>(managed + header)
    for axis in range(rank):
        dims[axis], dims[rank + axis] = view.sizes[axis], llabs(view.strides[axis])
    cdef DLDataType dtype = DLDataType(_kind(view.code), 8 * itemsize(view.code), 1)
    cdef DLTensor description = DLTensor(view.data, DLDevice(kDLCPU, 0), rank, dtype, dims, dims + rank, 0)
    if versioned:
        (<DLManagedTensorVersioned*>managed)[0] = DLManagedTensorVersioned(
            DLPackVersion(1, 0), <void*>storage, _free_versioned, flags, description
        )
    else:
        (<DLManagedTensor*>managed)[0] = DLManagedTensor(description, <void*>storage, _free_legacy)
    try:
        capsule = PyCapsule_New(managed, VERSIONED if versioned else LEGACY, _free_unused)
    except MemoryError:
        free(managed)
        raise
    Py_INCREF(storage)
    return capsule


def to_dlpack(TensorBase input not None, *, stream=None, max_version=None, dl_device=None, copy=None):
    """A DLPack capsule on the tensor's memory. Negative strides are copied, since PyTorch aborts on them."""
    cdef View view
    cdef int axis
    cdef bint versioned = max_version is not None and max_version[0] >= 1, copies = copy, backwards = False
    if stream is not None and stream != -1:
        raise ValueError(f"a tensor on the CPU takes no stream, but got {stream}")
    if dl_device is not None and tuple(dl_device) != (kDLCPU, 0):
        raise BufferError(f"cannot export to DLPack device {dl_device}; use to_torch(device=...)")
    read_view(input, &view)
    for axis in range(view.rank):
        backwards |= view.strides[axis] < 0 and view.sizes[axis] > 1
    if backwards and copy is not None and not copies:
        raise BufferError("a view with a negative step is exported as a copy, which copy=False forbids")
    if copies or backwards:
        input = copy_like(&view, view.code)
        read_view(input, &view)
        return _capsule(input.storage, &view, versioned, DLPACK_FLAG_BITMASK_IS_COPIED)
    cdef Storage storage = input.storage
    if storage.readonly and not versioned:
        raise BufferError(
            "DLPack before 1.0 cannot mark memory read-only; pass max_version=(1, 0) or copy=True"
        )
    return _capsule(storage, &view, versioned, DLPACK_FLAG_BITMASK_READ_ONLY if storage.readonly else 0)


def dlpack_device(TensorBase input not None):
    return (kDLCPU, 0)


def to_torch(TensorBase input not None, device=None):
    """A PyTorch tensor. On the CPU it shares memory, unless that is read-only or has a negative step."""
    import torch
    result = torch.from_dlpack(to_dlpack(input, copy=True if input.storage.readonly else None))
    if device is not None:
        result = result.to(device if isinstance(device, int) else str(device))
    return result.requires_grad_(input.wants_grad)
