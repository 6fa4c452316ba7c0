"""The fields of a tensor. Operations know only this class; `ctensor.Tensor` adds the methods."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyTypeObject
from libc.string cimport memcpy

from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport FLOAT32, MAX_DIMS, category, is_float, itemsize
from ctensor._runtime.layout cimport (
    checked_numel, copy_layout, numel, same_sizes, set_contiguous_strides, set_strides_like, shape_of,
)
from ctensor._runtime.sharing cimport begin_writing, end_writing, make_immortal, store_int
from ctensor._runtime.storage cimport allocate_storage

from ctensor._runtime.device import require_cpu
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, parameter, type_of


cdef extern from *:
    """
    #define CT_NEW(type, no_arguments) (type)->tp_new(type, no_arguments, NULL)
    """
    object new_instance "CT_NEW"(PyTypeObject* type, tuple no_arguments)

cdef Storage NO_ELEMENTS = allocate_storage(0)
make_immortal(NO_ELEMENTS)
cdef type public_type = TensorBase


@cython.no_gc
@cython.freelist(32)
cdef class TensorBase:
    def __cinit__(self):
        # Valid from the start, since `Tensor.__new__` is open to anyone.
        self.storage = NO_ELEMENTS
        self.data = NO_ELEMENTS.data
        self.code = FLOAT32
        self.rank = 1
        self.sizes = self.inline_dims
        self.strides = self.inline_dims + <int>INLINE_DIMS

    def __dealloc__(self):
        if self.sizes != self.inline_dims:
            PyMem_Free(self.sizes)


def set_public_type(type subclass not None):
    """Name the class of all new tensors."""
    global public_type
    public_type = subclass
    make_immortal(subclass)


cdef int _make_room_for_all_axes(TensorBase tensor) except -1:
    cdef int64_t* dims = <int64_t*>PyMem_Malloc(2 * MAX_DIMS * sizeof(int64_t))
    if dims == NULL:
        raise MemoryError("cannot allocate a tensor's shape")
    begin_writing(&tensor.layout_changes)
    if tensor.sizes == tensor.inline_dims:  # or another thread came first
        memcpy(dims, tensor.sizes, <int>INLINE_DIMS * sizeof(int64_t))
        memcpy(dims + <int>MAX_DIMS, tensor.strides, <int>INLINE_DIMS * sizeof(int64_t))
        tensor.strides = dims + <int>MAX_DIMS
        tensor.sizes, dims = dims, NULL
    end_writing(&tensor.layout_changes)
    PyMem_Free(dims)
    return 0


cdef inline int _make_room(TensorBase tensor, int rank) except -1:
    if rank > INLINE_DIMS and tensor.sizes == tensor.inline_dims:
        _make_room_for_all_axes(tensor)
    return 0


cdef inline void _set_fields(TensorBase tensor, const View* view) noexcept nogil:
    cdef int axis
    tensor.data, tensor.code = view.data, view.code
    for axis in range(view.rank):
        tensor.sizes[axis], tensor.strides[axis] = view.sizes[axis], view.strides[axis]
    store_int(&tensor.rank, view.rank)


cdef TensorBase tensor_on(Storage storage, const View* view):
    cdef TensorBase tensor = <TensorBase>new_instance(<PyTypeObject*>public_type, ())
    _make_room(tensor, view.rank)
    tensor.storage = storage
    _set_fields(tensor, view)
    return tensor


cdef TensorBase allocate(View* view, bint zeroed=False):
    """A contiguous tensor of the view's sizes and code. Sets the view's data and strides."""
    cdef Storage storage = allocate_storage(checked_numel(view) * itemsize(view.code), zeroed)
    set_contiguous_strides(view)
    view.data = storage.data
    return tensor_on(storage, view)


cdef TensorBase allocate_like(View* view, const View* model):
    """As `allocate`, with the axes in memory in the order of `model`, which has the same rank."""
    cdef Storage storage = allocate_storage(checked_numel(view) * itemsize(view.code))
    set_strides_like(view, model)
    view.data = storage.data
    return tensor_on(storage, view)


cdef int change_layout(TensorBase tensor, const View* view) except -1:
    """The one way to change a tensor that others may hold. The view lies in its storage."""
    _make_room(tensor, view.rank)
    begin_writing(&tensor.layout_changes)
    _set_fields(tensor, view)
    end_writing(&tensor.layout_changes)
    return 0


cdef int writable_view(TensorBase tensor, View* view) except -1:
    """As `read_view`, for a tensor that is about to be written."""
    read_view(tensor, view)
    return check_writable(tensor, view)


cdef int check_writable(TensorBase tensor, const View* part) except -1:
    cdef int axis
    if tensor.storage.readonly:
        raise ValueError("cannot write to read-only memory; " + function("clone") + " the tensor first")
    for axis in range(part.rank):
        if part.strides[axis] == 0 and part.sizes[axis] > 1 and numel(part) > 0:
            raise ShapeError(
                f"cannot write through an expanded view: the {part.sizes[axis]} positions on axis {axis} "
                "are one memory location; " + function("clone") + " the tensor first"
            )
    return 0


cdef int output_view(TensorBase out, View* view) except -1:
    """Turn the sizes and code of a result into the view of `out` that takes it.

    As in PyTorch, an `out` with no elements is given the right shape.
    """
    cdef View present
    writable_view(out, &present)
    if category(view.code) > category(present.code):
        raise TypeError(
            f"a {name_of(view.code)} result cannot be written to a {name_of(present.code)} tensor"
        )
    view.code = present.code
    if same_sizes(view, &present):
        copy_layout(view, &present)
        return 0
    if numel(&present) != 0 or out.storage.nbytes != 0:
        raise ShapeError(f"the result has shape {shape_of(view)}, but out has shape {shape_of(&present)}")
    if checked_numel(view) == 0:
        view.data = present.data
        set_contiguous_strides(view)
        return change_layout(out, view)
    cdef Storage storage = allocate(view).storage
    _make_room(out, view.rank)
    begin_writing(&out.layout_changes)
    storage.owner = out.storage  # which another thread may be reading
    out.storage = storage
    _set_fields(out, view)
    end_writing(&out.layout_changes)
    return 0


cdef TensorBase require_tensor(object value, str what):
    if not isinstance(value, TensorBase):
        raise TypeError(parameter(what) + " must be a tensor, not " + type_of(value))
    return <TensorBase>value


cdef TensorBase with_options(TensorBase tensor, object device, bint requires_grad):
    """Apply the `device=` and `requires_grad=` of a function that made `tensor`."""
    if device is not None:
        require_cpu(device)
    if requires_grad and not is_float(tensor.code):
        raise RuntimeError(f"only a floating-point tensor can require gradients, not {name_of(tensor.code)}")
    tensor.wants_grad = requires_grad
    return tensor
