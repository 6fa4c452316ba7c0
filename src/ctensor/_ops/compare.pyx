"""Comparisons and tests of elements, and logical and bitwise operations."""

from ctensor._kernels cimport formula as op
from ctensor._ops._elementwise cimport Operand, read_tensor
from ctensor._ops._rules cimport binary, evaluate, holds_everywhere, require_same_dtype, unary
from ctensor._runtime.layout cimport same_sizes
from ctensor._runtime.tensor cimport TensorBase


def eq(TensorBase input not None, other, *, out=None):
    """True where `input` equals `other`."""
    return binary(op.EQUAL, input, other, out)


def eq_(TensorBase input not None, other):
    """`eq` in place."""
    return binary(op.EQUAL, input, other, input)


def ne(TensorBase input not None, other, *, out=None):
    """True where `input` differs from `other`."""
    return binary(op.NOT_EQUAL, input, other, out)


def ne_(TensorBase input not None, other):
    """`ne` in place."""
    return binary(op.NOT_EQUAL, input, other, input)


def lt(TensorBase input not None, other, *, out=None):
    """True where `input` is less than `other`."""
    return binary(op.LESS, input, other, out)


def lt_(TensorBase input not None, other):
    """`lt` in place."""
    return binary(op.LESS, input, other, input)


def le(TensorBase input not None, other, *, out=None):
    """True where `input` is at most `other`."""
    return binary(op.LESS_EQUAL, input, other, out)


def le_(TensorBase input not None, other):
    """`le` in place."""
    return binary(op.LESS_EQUAL, input, other, input)


def gt(TensorBase input not None, other, *, out=None):
    """True where `input` is greater than `other`."""
    return binary(op.GREATER, input, other, out)


def gt_(TensorBase input not None, other):
    """`gt` in place."""
    return binary(op.GREATER, input, other, input)


def ge(TensorBase input not None, other, *, out=None):
    """True where `input` is at least `other`."""
    return binary(op.GREATER_EQUAL, input, other, out)


def ge_(TensorBase input not None, other):
    """`ge` in place."""
    return binary(op.GREATER_EQUAL, input, other, input)


def logical_and(TensorBase input not None, TensorBase other not None, *, out=None):
    """True where both are nonzero."""
    return binary(op.LOGICAL_AND, input, other, out)


def logical_and_(TensorBase input not None, TensorBase other not None):
    """`logical_and` in place."""
    return binary(op.LOGICAL_AND, input, other, input)


def logical_or(TensorBase input not None, TensorBase other not None, *, out=None):
    """True where at least one is nonzero."""
    return binary(op.LOGICAL_OR, input, other, out)


def logical_or_(TensorBase input not None, TensorBase other not None):
    """`logical_or` in place."""
    return binary(op.LOGICAL_OR, input, other, input)


def logical_xor(TensorBase input not None, TensorBase other not None, *, out=None):
    """True where exactly one is nonzero."""
    return binary(op.LOGICAL_XOR, input, other, out)


def logical_xor_(TensorBase input not None, TensorBase other not None):
    """`logical_xor` in place."""
    return binary(op.LOGICAL_XOR, input, other, input)


def logical_not(TensorBase input not None, *, out=None):
    """True where `input` is zero."""
    return unary(op.LOGICAL_NOT, input, out)


def logical_not_(TensorBase input not None):
    """`logical_not` in place."""
    return unary(op.LOGICAL_NOT, input, input)


def bitwise_and(input, other, *, out=None):
    """The bitwise and of integers or bools."""
    return binary(op.BITWISE_AND, input, other, out)


def bitwise_and_(TensorBase input not None, other):
    """`bitwise_and` in place."""
    return binary(op.BITWISE_AND, input, other, input)


def bitwise_or(input, other, *, out=None):
    """The bitwise or of integers or bools."""
    return binary(op.BITWISE_OR, input, other, out)


def bitwise_or_(TensorBase input not None, other):
    """`bitwise_or` in place."""
    return binary(op.BITWISE_OR, input, other, input)


def bitwise_xor(input, other, *, out=None):
    """The bitwise exclusive or of integers or bools."""
    return binary(op.BITWISE_XOR, input, other, out)


def bitwise_xor_(TensorBase input not None, other):
    """`bitwise_xor` in place."""
    return binary(op.BITWISE_XOR, input, other, input)


def bitwise_not(TensorBase input not None, *, out=None):
    """Flips each bit of an integer, or inverts a bool."""
    return unary(op.BITWISE_NOT, input, out)


def bitwise_not_(TensorBase input not None):
    """`bitwise_not` in place."""
    return unary(op.BITWISE_NOT, input, input)


def isnan(TensorBase input not None):
    """True where an element is NaN."""
    return unary(op.IS_NAN, input, None)


def isinf(TensorBase input not None):
    """True where an element is infinite."""
    return unary(op.IS_INF, input, None)


def isfinite(TensorBase input not None):
    """True where an element is neither infinite nor NaN."""
    return unary(op.IS_FINITE, input, None)


cdef int _read_closeness(
    op.Formula* formula, Operand* operands, TensorBase input, TensorBase other, double rtol, double atol,
    bint equal_nan,
) except -1:
    if not (rtol >= 0 and atol >= 0):
        raise ValueError(f"rtol and atol must be at least 0, not {rtol} and {atol}")
    require_same_dtype("isclose", input.code, other.code)
    formula.operation = op.IS_CLOSE
    formula.reals[0], formula.reals[1], formula.reals[2] = rtol, atol, equal_nan
    read_tensor(input, &operands[0])
    read_tensor(other, &operands[1])
    return 0


def isclose(
    TensorBase input not None, TensorBase other not None, double rtol=1e-05, double atol=1e-08,
    bint equal_nan=False,
):
    """True where the two are equal, or differ by at most `atol + rtol * abs(other)`."""
    cdef op.Formula formula
    cdef Operand operands[2]
    _read_closeness(&formula, operands, input, other, rtol, atol, equal_nan)
    return evaluate(&formula, operands, 2, None, False)


def allclose(
    TensorBase input not None, TensorBase other not None, double rtol=1e-05, double atol=1e-08,
    bint equal_nan=False,
):
    """Whether `isclose` holds everywhere."""
    cdef op.Formula formula
    cdef Operand operands[2]
    _read_closeness(&formula, operands, input, other, rtol, atol, equal_nan)
    return holds_everywhere(&formula, operands)


def equal(TensorBase input not None, TensorBase other not None):
    """Whether the two have the same shape and equal elements."""
    cdef op.Formula formula
    cdef Operand operands[2]
    formula.operation = op.EQUAL
    read_tensor(input, &operands[0])
    read_tensor(other, &operands[1])
    if not same_sizes(&operands[0].view, &operands[1].view):
        return False
    return holds_everywhere(&formula, operands)
