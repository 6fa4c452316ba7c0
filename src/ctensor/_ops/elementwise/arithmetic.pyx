"""The elementwise arithmetic that has options. The rest comes from operations.toml."""

from libc.math cimport fabs, ldexp, pow
from libc.stdint cimport int64_t

from ctensor._engine.copying cimport Temporaries
from ctensor._engine.scalars cimport Scalar, as_double, require_scalar
cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.formula cimport Formula
from ctensor._ops.elementwise._elementwise cimport (
    TENSOR_TIER, Operand, read_operand, read_tensor, result_code,
)
from ctensor._ops.elementwise._rules cimport binary, evaluate, evaluate_as, require_same_dtype
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BOOL, FLOAT64, is_float, itemsize, traits_of
from ctensor._runtime.layout cimport as_integer
from ctensor._runtime.tensor cimport TensorBase

from ctensor._args.choices import check_choice
from ctensor._runtime.wording import function_name, literal


cdef TensorBase _add_multiple(int operation, object input, object other, object alpha, object out):
    cdef Formula formula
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
        raise TypeError("alpha cannot be " + literal(alpha) + f" for a result of dtype {name_of(code)}")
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
        check_choice(rounding_mode, "rounding_mode", (None, "floor", "trunc"))
    return op.FLOOR_DIVIDE if rounding_mode == "floor" else op.TRUNC_DIVIDE


cdef TensorBase _clamp(TensorBase input, object low, object high, object out):
    cdef Formula formula
    cdef Operand operands[3]
    if low is None and high is None:
        raise ValueError(function_name("clamp") + " needs min, max or both")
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
    cdef Formula formula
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


cdef TensorBase _round(TensorBase input, object decimals, object out):
    cdef Formula formula
    cdef Operand operand
    cdef int64_t places = as_integer(decimals, "decimals")
    formula.operation = op.ROUND_TO_FRACTION if places > 0 else op.ROUND_TO_MULTIPLE if places else op.ROUND
    formula.reals[0] = pow(10, fabs(<double>places))
    read_tensor(input, &operand)
    return evaluate(&formula, &operand, 1, out, False)


cdef double _largest_float(int code) noexcept:
    cdef int digits = traits_of(code).digits
    if not is_float(code):
        return 0
    return ldexp(1 - ldexp(1, -digits), 1 << (8 * itemsize(code) - digits - 1))


cdef TensorBase _nan_to_num(TensorBase input, object nan, object posinf, object neginf, object out):
    cdef Formula formula
    cdef Operand operand
    formula.operation = op.NAN_TO_NUM
    formula.reals[0] = 0 if nan is None else <double>nan
    formula.reals[1] = _largest_float(input.code) if posinf is None else <double>posinf
    formula.reals[2] = -_largest_float(input.code) if neginf is None else <double>neginf
    read_tensor(input, &operand)
    return evaluate(&formula, &operand, 1, out, False)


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


def div(input, other, *, rounding_mode=None, out=None):
    """The quotient: a float, unless `rounding_mode` rounds it down or towards zero."""
    return binary(_division_for(rounding_mode), input, other, out)


def div_(TensorBase input not None, other, *, rounding_mode=None):
    """`div` in place."""
    return binary(_division_for(rounding_mode), input, other, input)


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


def square(TensorBase input not None, *, out=None):
    """`input * input`."""
    return binary(op.POWER, input, 2, out)


def square_(TensorBase input not None):
    """`square` in place."""
    return binary(op.POWER, input, 2, input)


def round(TensorBase input not None, *, decimals=0, out=None):
    """Rounds to `decimals` places. A tie goes to the even neighbour."""
    return _round(input, decimals, out)


def round_(TensorBase input not None, *, decimals=0):
    """`round` in place."""
    return _round(input, decimals, input)


def nan_to_num(TensorBase input not None, nan=0.0, posinf=None, neginf=None, *, out=None):
    """Replaces NaN and the infinities: by default with 0 and the dtype's largest and lowest values."""
    return _nan_to_num(input, nan, posinf, neginf, out)


def nan_to_num_(TensorBase input not None, nan=0.0, posinf=None, neginf=None):
    """`nan_to_num` in place."""
    return _nan_to_num(input, nan, posinf, neginf, input)


def clamp_min(TensorBase input not None, min not None, *, out=None):
    """`clamp` with only `min`."""
    return _clamp(input, min, None, out)


def clamp_min_(TensorBase input not None, min not None):
    """`clamp_min` in place."""
    return _clamp(input, min, None, input)


def clamp_max(TensorBase input not None, max not None, *, out=None):
    """`clamp` with only `max`."""
    return _clamp(input, None, max, out)


def clamp_max_(TensorBase input not None, max not None):
    """`clamp_max` in place."""
    return _clamp(input, None, max, input)
