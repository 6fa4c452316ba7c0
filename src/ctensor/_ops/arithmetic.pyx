"""Elementwise operations on two or three operands."""

from libc.stdint cimport int64_t

from ctensor._engine.copying cimport Temporaries
from ctensor._engine.scalars cimport Scalar, as_double, require_scalar
from ctensor._kernels cimport formula as op
from ctensor._ops._elementwise cimport TENSOR_TIER, Operand, read_operand, read_tensor, result_code
from ctensor._ops._rules cimport binary, evaluate, evaluate_as, require_same_dtype
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BOOL, FLOAT64, is_float
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase _add_multiple(int operation, object input, object other, object alpha, object out):
    cdef op.Formula formula
    cdef Operand terms[2]
    cdef Scalar factor
    if type(alpha) is int and alpha == 1:
        return binary(operation, input, other, out)
    require_scalar(alpha, &factor, "alpha")
    cdef Temporaries held = Temporaries()
    read_operand(input, &terms[0], "input", held)
    read_operand(other, &terms[1], "other", held)
    cdef int code = result_code(terms, 2)
    cdef int64_t sign = -1 if operation == op.SUBTRACT else 1
    if (factor.code == FLOAT64 and not is_float(code)) or (factor.code == BOOL and code != BOOL):
        raise TypeError(f"alpha cannot be {alpha!r} for a result of dtype {name_of(code)}")
    if code == BOOL and (operation == op.SUBTRACT or factor.value.integer):
        return binary(operation, input, other, out)
    formula.operation = op.SCALED_SUM
    formula.reals[0], formula.reals[1] = 1, sign * as_double(&factor)
    formula.integers[0], formula.integers[1] = 1, sign * factor.value.integer
    return evaluate(&formula, terms, 2, out, out is input)


cdef int _division_for(object rounding_mode) except -1:
    if rounding_mode is None:
        return op.DIVIDE
    if rounding_mode not in ("floor", "trunc"):
        raise ValueError(f"rounding_mode must be None, 'floor' or 'trunc', not {rounding_mode!r}")
    return op.FLOOR_DIVIDE if rounding_mode == "floor" else op.TRUNC_DIVIDE


cdef TensorBase _clamp(TensorBase input, object low, object high, object out):
    cdef op.Formula formula
    cdef Operand operands[3]
    if low is None and high is None:
        raise ValueError("clamp needs min, max or both")
    formula.operation = op.MINIMUM if low is None else op.MAXIMUM if high is None else op.CLAMP
    cdef int count = 3 if formula.operation == op.CLAMP else 2
    cdef Temporaries held = Temporaries()
    read_tensor(input, &operands[0])
    if low is not None:
        read_operand(low, &operands[1], "min", held)
    if high is not None:
        read_operand(high, &operands[count - 1], "max", held)
    return evaluate(&formula, operands, count, out, out is input)


cdef TensorBase _lerp(TensorBase start, TensorBase end, object weight, object out):
    cdef op.Formula formula
    cdef Operand operands[3]
    formula.operation = op.LERP
    cdef Temporaries held = Temporaries()
    read_tensor(start, &operands[0])
    read_tensor(end, &operands[1])
    read_operand(weight, &operands[2], "weight", held)
    require_same_dtype("lerp", start.code, end.code)
    if operands[2].tier == TENSOR_TIER:
        require_same_dtype("lerp", start.code, operands[2].view.code)
    return evaluate_as(start.code, &formula, operands, 3, out, out is start)


def add(input, other, *, alpha=1, out=None):
    """`input + alpha * other`."""
    return _add_multiple(op.ADD, input, other, alpha, out)


def add_(TensorBase input not None, other, *, alpha=1):
    """`add` in place."""
    return _add_multiple(op.ADD, input, other, alpha, input)


def sub(input, other, *, alpha=1, out=None):
    """`input - alpha * other`."""
    return _add_multiple(op.SUBTRACT, input, other, alpha, out)


def sub_(TensorBase input not None, other, *, alpha=1):
    """`sub` in place."""
    return _add_multiple(op.SUBTRACT, input, other, alpha, input)


def mul(input, other, *, out=None):
    """The elementwise product."""
    return binary(op.MULTIPLY, input, other, out)


def mul_(TensorBase input not None, other):
    """`mul` in place."""
    return binary(op.MULTIPLY, input, other, input)


def div(input, other, *, rounding_mode=None, out=None):
    """The quotient: a float, unless `rounding_mode` rounds it down or towards zero."""
    return binary(_division_for(rounding_mode), input, other, out)


def div_(TensorBase input not None, other, *, rounding_mode=None):
    """`div` in place."""
    return binary(_division_for(rounding_mode), input, other, input)


def true_divide(input, other, *, out=None):
    """The quotient, as a float."""
    return binary(op.DIVIDE, input, other, out)


def true_divide_(TensorBase input not None, other):
    """`true_divide` in place."""
    return binary(op.DIVIDE, input, other, input)


def floor_divide(input, other, *, out=None):
    """The quotient, rounded down. Dividing integers by zero is an error."""
    return binary(op.FLOOR_DIVIDE, input, other, out)


def floor_divide_(TensorBase input not None, other):
    """`floor_divide` in place."""
    return binary(op.FLOOR_DIVIDE, input, other, input)


def remainder(input, other, *, out=None):
    """The remainder with the sign of the divisor, as in Python."""
    return binary(op.REMAINDER, input, other, out)


def remainder_(TensorBase input not None, other):
    """`remainder` in place."""
    return binary(op.REMAINDER, input, other, input)


def fmod(TensorBase input not None, other, *, out=None):
    """The remainder with the sign of the dividend, as in C."""
    return binary(op.FMOD, input, other, out)


def fmod_(TensorBase input not None, other):
    """`fmod` in place."""
    return binary(op.FMOD, input, other, input)


def pow(input, exponent, *, out=None):
    """`input` to the power of `exponent`."""
    return binary(op.POWER, input, exponent, out)


def pow_(TensorBase input not None, exponent):
    """`pow` in place."""
    return binary(op.POWER, input, exponent, input)


def minimum(TensorBase input not None, TensorBase other not None, *, out=None):
    """The smaller of each pair, or NaN if either is NaN."""
    return binary(op.MINIMUM, input, other, out)


def maximum(TensorBase input not None, TensorBase other not None, *, out=None):
    """The larger of each pair, or NaN if either is NaN."""
    return binary(op.MAXIMUM, input, other, out)


def clamp(TensorBase input not None, min=None, max=None, *, out=None):
    """Limits the elements to the range from `min` to `max`. Where the two cross, `max` wins."""
    return _clamp(input, min, max, out)


def clamp_(TensorBase input not None, min=None, max=None):
    """`clamp` in place."""
    return _clamp(input, min, max, input)


def lerp(TensorBase input not None, TensorBase end not None, weight, *, out=None):
    """`input + weight * (end - input)`, for floats."""
    return _lerp(input, end, weight, out)


def lerp_(TensorBase input not None, TensorBase end not None, weight):
    """`lerp` in place."""
    return _lerp(input, end, weight, input)
