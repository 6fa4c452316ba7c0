"""The public Tensor class: Python's protocols here, and the named methods in `_methods`."""

cimport cython
from cpython.mem cimport PyMem_Free

from ctensor._api.properties cimport DescribedTensor
from ctensor._exchange.buffers cimport export_buffer
from ctensor._kernels cimport formula as op
from ctensor._ops._rules cimport contains, operate, unary
from ctensor._ops.indexing cimport get_item, set_item
from ctensor._ops.matmul cimport matmul_operator
from ctensor._runtime.elements cimport is_float

from ctensor._api.methods import Methods
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.tensor import set_public_type


@cython.no_gc
cdef class Tensor(DescribedTensor, Methods):
    """A strided view on one buffer of numbers. Make one with `ctensor.tensor`, `zeros` and the like."""

    __array_priority__ = 1000  # so that `array + tensor` is ours to compute

    def __init__(self, *arguments, **options):
        raise TypeError("make a Tensor with ctensor.tensor(data), ctensor.zeros(*size) or the like")

    def __getitem__(self, index):
        return get_item(self, index)

    def __setitem__(self, index, value):
        set_item(self, index, value, False)

    def __add__(self, other):
        return operate(op.ADD, self, other)

    def __radd__(self, other):
        return operate(op.ADD, other, self)

    def __iadd__(self, other):
        return operate(op.ADD, self, other, self)

    def __sub__(self, other):
        return operate(op.SUBTRACT, self, other)

    def __rsub__(self, other):
        return operate(op.SUBTRACT, other, self)

    def __isub__(self, other):
        return operate(op.SUBTRACT, self, other, self)

    def __mul__(self, other):
        return operate(op.MULTIPLY, self, other)

    def __rmul__(self, other):
        return operate(op.MULTIPLY, other, self)

    def __imul__(self, other):
        return operate(op.MULTIPLY, self, other, self)

    def __truediv__(self, other):
        return operate(op.DIVIDE, self, other)

    def __rtruediv__(self, other):
        return operate(op.DIVIDE, other, self)

    def __itruediv__(self, other):
        return operate(op.DIVIDE, self, other, self)

    def __floordiv__(self, other):
        return operate(op.FLOOR_DIVIDE, self, other)

    def __rfloordiv__(self, other):
        return operate(op.FLOOR_DIVIDE, other, self)

    def __ifloordiv__(self, other):
        return operate(op.FLOOR_DIVIDE, self, other, self)

    def __mod__(self, other):
        return operate(op.REMAINDER, self, other)

    def __rmod__(self, other):
        return operate(op.REMAINDER, other, self)

    def __imod__(self, other):
        return operate(op.REMAINDER, self, other, self)

    def __pow__(self, other):
        return operate(op.POWER, self, other)

    def __rpow__(self, other):
        return operate(op.POWER, other, self)

    def __ipow__(self, other):
        return operate(op.POWER, self, other, self)

    def __lshift__(self, other):
        return operate(op.SHIFT_LEFT, self, other)

    def __rlshift__(self, other):
        return operate(op.SHIFT_LEFT, other, self)

    def __ilshift__(self, other):
        return operate(op.SHIFT_LEFT, self, other, self)

    def __rshift__(self, other):
        return operate(op.SHIFT_RIGHT, self, other)

    def __rrshift__(self, other):
        return operate(op.SHIFT_RIGHT, other, self)

    def __irshift__(self, other):
        return operate(op.SHIFT_RIGHT, self, other, self)

    def __and__(self, other):
        return operate(op.BITWISE_AND, self, other)

    def __rand__(self, other):
        return operate(op.BITWISE_AND, other, self)

    def __iand__(self, other):
        return operate(op.BITWISE_AND, self, other, self)

    def __or__(self, other):
        return operate(op.BITWISE_OR, self, other)

    def __ror__(self, other):
        return operate(op.BITWISE_OR, other, self)

    def __ior__(self, other):
        return operate(op.BITWISE_OR, self, other, self)

    def __xor__(self, other):
        return operate(op.BITWISE_XOR, self, other)

    def __rxor__(self, other):
        return operate(op.BITWISE_XOR, other, self)

    def __ixor__(self, other):
        return operate(op.BITWISE_XOR, self, other, self)

    def __matmul__(self, other):
        return matmul_operator(self, other)

    def __rmatmul__(self, other):
        return matmul_operator(other, self)

    def __eq__(self, other):
        return operate(op.EQUAL, self, other)

    def __ne__(self, other):
        return operate(op.NOT_EQUAL, self, other)

    def __lt__(self, other):
        return operate(op.LESS, self, other)

    def __le__(self, other):
        return operate(op.LESS_EQUAL, self, other)

    def __gt__(self, other):
        return operate(op.GREATER, self, other)

    def __ge__(self, other):
        return operate(op.GREATER_EQUAL, self, other)

    def __neg__(self):
        return unary(op.NEGATE, self, None)

    def __abs__(self):
        return unary(op.ABSOLUTE, self, None)

    def __invert__(self):
        return unary(op.BITWISE_NOT, self, None)

    def __pos__(self):
        return self

    def __contains__(self, element):
        return contains(self, element)

    def __len__(self):
        if self.rank == 0:
            raise TypeError("a tensor of rank 0 has no length")
        return self.sizes[0]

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
        if is_float(self.code) or self.numel() != 1:
            raise TypeError("only an integer tensor with one element can be used as an integer")
        return int(self.item())

    def __hash__(self):
        return <Py_ssize_t><void*>self >> 4

    def __repr__(self):
        from ctensor._api.printing import tensor_text
        return tensor_text(self)

    def __format__(self, str spec):
        return format(self.item(), spec) if self.rank == 0 else object.__format__(self, spec)

    def __getbuffer__(self, Py_buffer* buffer, int flags):
        export_buffer(self, buffer, flags)
        buffer.obj = self

    def __releasebuffer__(self, Py_buffer* buffer):
        PyMem_Free(buffer.internal)


set_public_type(Tensor)
