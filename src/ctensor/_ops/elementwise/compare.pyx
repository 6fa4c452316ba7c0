"""Comparisons with a tolerance, and of whole tensors."""

cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.formula cimport Formula
from ctensor._ops.elementwise._elementwise cimport Operand, read_tensor
from ctensor._ops.elementwise._rules cimport evaluate, holds_everywhere, require_same_dtype
from ctensor._runtime.layout cimport same_sizes
from ctensor._runtime.tensor cimport TensorBase


cdef int _read_closeness(
    Formula* formula, Operand* operands, TensorBase input, TensorBase other, double rtol, double atol,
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
    cdef Formula formula
    cdef Operand operands[2]
    _read_closeness(&formula, operands, input, other, rtol, atol, equal_nan)
    return evaluate(&formula, operands, 2, None, False)


def allclose(
    TensorBase input not None, TensorBase other not None, double rtol=1e-05, double atol=1e-08,
    bint equal_nan=False,
):
    """Whether `isclose` holds everywhere."""
    cdef Formula formula
    cdef Operand operands[2]
    _read_closeness(&formula, operands, input, other, rtol, atol, equal_nan)
    return holds_everywhere(&formula, operands)


def equal(TensorBase input not None, TensorBase other not None):
    """Whether the two have the same shape and equal elements."""
    cdef Formula formula
    cdef Operand operands[2]
    formula.operation = op.EQUAL
    read_tensor(input, &operands[0])
    read_tensor(other, &operands[1])
    if not same_sizes(&operands[0].view, &operands[1].view):
        return False
    return holds_everywhere(&formula, operands)
