"""The public Tensor class: Python's protocols here, and the named methods in `methods`."""

cimport cython
from cpython.mem cimport PyMem_Free

from ctensor._api.properties cimport DescribedTensor
from ctensor._exchange.buffers cimport export_buffer
cimport ctensor._kernels.elementwise.operations as op
from ctensor._ops.elementwise._elementwise cimport array_as_tensor, is_operand
from ctensor._ops.elementwise._rules cimport contains, operate, unary
from ctensor._ops.indexing.indexing cimport get_item, set_item
from ctensor._pack.ragged cimport RaggedBase
from ctensor._runtime.elements cimport is_float
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport read_view

from ctensor._api.methods import Methods
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.tensor import set_public_type

include "operators.pxi"


cdef inline RaggedBase _ragged_ids(object index):
    """Of `table[rows]`; None for any other index."""
    if type(index) is tuple and len(<tuple>index) == 1:
        index = (<tuple>index)[0]
    if type(index) is int or type(index) is slice or type(index) is tuple:
        return None
    return <RaggedBase>index if isinstance(index, RaggedBase) else None


@cython.no_gc
cdef class Tensor(_Operators, Methods):
    """A strided view on one buffer of numbers. Make one with `ctensor.tensor`, `zeros` and the like."""

    def __init__(self, *arguments, **options):
        raise TypeError("make a Tensor with ctensor.tensor(data), ctensor.zeros(*size) or the like")

    def __getitem__(self, index):
        cdef RaggedBase ids = _ragged_ids(index)
        return get_item(self, index) if ids is None else ids._look_up(self)

    def __setitem__(self, index, value):
        cdef RaggedBase ids = _ragged_ids(index)
        if ids is None:
            set_item(self, index, value, False)
        else:
            ids._store(self, value)

    def __matmul__(self, other):
        other = array_as_tensor(other) if is_operand(other) else None
        return NotImplemented if other is None else self.matmul(other)

    def __rmatmul__(self, other):
        other = array_as_tensor(other) if is_operand(other) else None
        return NotImplemented if other is None else other.matmul(self)

    def __pos__(self):
        return self

    def __contains__(self, element):
        return contains(self, element)

    def __len__(self):
        cdef View view
        read_view(self, &view)
        if view.rank == 0:
            raise TypeError("a tensor of rank 0 has no length")
        return view.sizes[0]

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __bool__(self):
        if self.numel() != 1:
            raise ShapeError(
                f"a tensor with {self.numel()} elements is neither true nor false; use any() or all()"
            )
        return bool(self.item())

    def __int__(self):
        return int(self.item())

    def __float__(self):
        return float(self.item())

    def __index__(self):
        if is_float(self.code) or self.rank != 0:
            raise TypeError("only an integer tensor of rank 0 can be used as an integer")
        return int(self.item())

    def __repr__(self):
        from ctensor._api.printing import tensor_text
        return tensor_text(self)

    def __format__(self, str spec):
        return format(self.item(), spec) if self.rank == 0 else object.__format__(self, spec)

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        from ctensor._api.protocols import call_ufunc
        return call_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function, types, arguments, options):
        from ctensor._api.protocols import call_numpy
        return call_numpy(function, types, arguments, options)

    @classmethod
    def __torch_function__(cls, function, types, arguments=(), options=None):
        from ctensor._api.protocols import call_torch
        return call_torch(function, arguments, options or {})

    def __getbuffer__(self, Py_buffer* buffer, int flags):
        export_buffer(self, buffer, flags)
        buffer.obj = self

    def __releasebuffer__(self, Py_buffer* buffer):
        PyMem_Free(buffer.internal)


set_public_type(Tensor)
