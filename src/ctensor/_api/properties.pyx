"""What a tensor says about itself."""

cimport cython
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from cpython.version cimport PY_VERSION_HEX
from libc.stdint cimport int64_t, uintptr_t

from ctensor._engine.scalars cimport python_number
from ctensor._pack.unpack cimport as_lists
from ctensor._runtime.dtypes cimport dtype_of
from ctensor._runtime.elements cimport is_float, is_signed, itemsize
from ctensor._runtime.layout cimport View, as_axis, is_contiguous, numel, shape_of
from ctensor._runtime.tensor cimport read_view, with_options

from ctensor._runtime.device import CPU, require_cpu
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.size import Size


cdef extern from "Python.h":
    object new_with_items "PyType_GenericAlloc"(PyTypeObject* kind, Py_ssize_t count)


cdef inline int64_t _numel(TensorBase tensor) noexcept:
    cdef View view
    read_view(tensor, &view)
    return numel(&view)


cdef object _size_of(const View* view):
    """As `Size(shape_of(view))`, without the list and the tuple on the way."""
    cdef int axis
    if PY_VERSION_HEX >= 0x030E0000:  # a tuple has more fields to set
        return Size(shape_of(view))
    shape = new_with_items(<PyTypeObject*>Size, view.rank)
    for axis in range(view.rank):
        size = <object>view.sizes[axis]
        Py_INCREF(size)
        PyTuple_SET_ITEM(shape, axis, size)
    return shape


cdef int _real_axis(const View* view, object dim) except -1:
    cdef int axis = as_axis(dim, view.rank)
    if axis >= view.rank:
        raise IndexError(f"dim {dim} was asked of a tensor of rank {view.rank}")
    return axis


@cython.no_gc
cdef class DescribedTensor(TensorBase):
    @property
    def shape(self):
        """The size of each axis."""
        cdef View view
        read_view(self, &view)
        return _size_of(&view)

    @property
    def dtype(self):
        return dtype_of(self.code)

    @property
    def ndim(self):
        return self.rank

    @property
    def itemsize(self):
        return itemsize(self.code)

    @property
    def nbytes(self):
        return _numel(self) * itemsize(self.code)

    @property
    def device(self):
        return CPU

    @property
    def is_cpu(self):
        return True

    @property
    def is_cuda(self):
        return False

    @property
    def requires_grad(self):
        """A flag that `to_torch` passes on. ctensor computes no gradients."""
        return self.wants_grad

    @requires_grad.setter
    def requires_grad(self, bint flag):
        with_options(self, None, flag)

    def requires_grad_(self, bint requires_grad=True):
        return with_options(self, None, requires_grad)

    def size(self, dim=None):
        """The shape, or the size of one axis."""
        cdef View view
        read_view(self, &view)
        return _size_of(&view) if dim is None else view.sizes[_real_axis(&view, dim)]

    def stride(self, dim=None):
        """The distance in elements between neighbours on each axis, or on one."""
        cdef View view
        read_view(self, &view)
        if dim is not None:
            return view.strides[_real_axis(&view, dim)]
        return tuple([view.strides[axis] for axis in range(view.rank)])

    def dim(self):
        return self.rank

    def ndimension(self):
        return self.rank

    def numel(self):
        return _numel(self)

    def nelement(self):
        return _numel(self)

    def element_size(self):
        return itemsize(self.code)

    def data_ptr(self):
        """The address of the first element."""
        return <uintptr_t>self.data

    def storage_offset(self):
        return (self.data - self.storage.data) // itemsize(self.code)

    def is_contiguous(self):
        cdef View view
        read_view(self, &view)
        return is_contiguous(&view)

    def is_floating_point(self):
        return is_float(self.code)

    def is_signed(self):
        return is_signed(self.code)

    def is_complex(self):
        return False

    def get_device(self):
        return -1

    def cpu(self):
        return self

    def cuda(self, device=None, non_blocking=False):
        """Raises: the way to a GPU is `to_torch(device="cuda")`."""
        require_cpu("cuda")

    def item(self):
        """The one element, as a Python number."""
        cdef View view
        read_view(self, &view)
        if numel(&view) != 1:
            raise ShapeError(f"a tensor with {numel(&view)} elements is not one number")
        return python_number(view.data, view.code)

    def tolist(self):
        """The elements as nested lists of Python numbers; one number for rank 0."""
        cdef View view
        read_view(self, &view)
        if view.rank == 0:
            return python_number(view.data, view.code)
        return as_lists(&view)
