"""Elementwise functions of one tensor."""

from libc.float cimport DBL_MAX, FLT_MAX
from libc.math cimport fabs, pow
from libc.stdint cimport int64_t

from ctensor._kernels cimport formula as op
from ctensor._ops._elementwise cimport Operand, read_tensor
from ctensor._ops._rules cimport binary, evaluate, unary
from ctensor._runtime.elements cimport FLOAT16, FLOAT32, is_short_float
from ctensor._runtime.layout cimport as_integer
from ctensor._runtime.tensor cimport TensorBase


cdef TensorBase _round(TensorBase input, object decimals, object out):
    cdef op.Formula formula
    cdef Operand operand
    cdef int64_t places = as_integer(decimals, "decimals")
    formula.operation = op.ROUND_TO_FRACTION if places > 0 else op.ROUND_TO_MULTIPLE if places else op.ROUND
    formula.reals[0] = pow(10, fabs(<double>places))
    read_tensor(input, &operand)
    return evaluate(&formula, &operand, 1, out, False)


cdef double _largest_float(int code) noexcept:
    if is_short_float(code):
        return 65504 if code == FLOAT16 else 255 * 2.0 ** 120
    return FLT_MAX if code == FLOAT32 else DBL_MAX


cdef TensorBase _nan_to_num(TensorBase input, object nan, object posinf, object neginf, object out):
    cdef op.Formula formula
    cdef Operand operand
    formula.operation = op.NAN_TO_NUM
    formula.reals[0] = 0 if nan is None else <double>nan
    formula.reals[1] = _largest_float(input.code) if posinf is None else <double>posinf
    formula.reals[2] = -_largest_float(input.code) if neginf is None else <double>neginf
    read_tensor(input, &operand)
    return evaluate(&formula, &operand, 1, out, False)


def neg(TensorBase input not None, *, out=None):
    """The negative of each element."""
    return unary(op.NEGATE, input, out)


def neg_(TensorBase input not None):
    """`neg` in place."""
    return unary(op.NEGATE, input, input)


def abs(TensorBase input not None, *, out=None):
    """The absolute value of each element."""
    return unary(op.ABSOLUTE, input, out)


def abs_(TensorBase input not None):
    """`abs` in place."""
    return unary(op.ABSOLUTE, input, input)


def sign(TensorBase input not None, *, out=None):
    """-1, 0 or 1, by the sign of each element. NaN gives 0."""
    return unary(op.SIGN, input, out)


def sign_(TensorBase input not None):
    """`sign` in place."""
    return unary(op.SIGN, input, input)


def reciprocal(TensorBase input not None, *, out=None):
    """`1 / input`."""
    return unary(op.RECIPROCAL, input, out)


def reciprocal_(TensorBase input not None):
    """`reciprocal` in place."""
    return unary(op.RECIPROCAL, input, input)


def square(TensorBase input not None, *, out=None):
    """`input * input`."""
    return binary(op.POWER, input, 2, out)


def square_(TensorBase input not None):
    """`square` in place."""
    return binary(op.POWER, input, 2, input)


def sqrt(TensorBase input not None, *, out=None):
    """The square root of each element."""
    return unary(op.SQRT, input, out)


def sqrt_(TensorBase input not None):
    """`sqrt` in place."""
    return unary(op.SQRT, input, input)


def rsqrt(TensorBase input not None, *, out=None):
    """`1 / sqrt(input)`."""
    return unary(op.RSQRT, input, out)


def rsqrt_(TensorBase input not None):
    """`rsqrt` in place."""
    return unary(op.RSQRT, input, input)


def exp(TensorBase input not None, *, out=None):
    """e to the power of each element."""
    return unary(op.EXP, input, out)


def exp_(TensorBase input not None):
    """`exp` in place."""
    return unary(op.EXP, input, input)


def log(TensorBase input not None, *, out=None):
    """The natural logarithm of each element."""
    return unary(op.LOG, input, out)


def log_(TensorBase input not None):
    """`log` in place."""
    return unary(op.LOG, input, input)


def log1p(TensorBase input not None, *, out=None):
    """`log(1 + input)`, accurate near zero."""
    return unary(op.LOG1P, input, out)


def log1p_(TensorBase input not None):
    """`log1p` in place."""
    return unary(op.LOG1P, input, input)


def sin(TensorBase input not None, *, out=None):
    """The sine of each element, an angle in radians."""
    return unary(op.SIN, input, out)


def sin_(TensorBase input not None):
    """`sin` in place."""
    return unary(op.SIN, input, input)


def cos(TensorBase input not None, *, out=None):
    """The cosine of each element, an angle in radians."""
    return unary(op.COS, input, out)


def cos_(TensorBase input not None):
    """`cos` in place."""
    return unary(op.COS, input, input)


def tanh(TensorBase input not None, *, out=None):
    """The hyperbolic tangent of each element."""
    return unary(op.TANH, input, out)


def tanh_(TensorBase input not None):
    """`tanh` in place."""
    return unary(op.TANH, input, input)


def sigmoid(TensorBase input not None, *, out=None):
    """`1 / (1 + exp(-input))`."""
    return unary(op.SIGMOID, input, out)


def sigmoid_(TensorBase input not None):
    """`sigmoid` in place."""
    return unary(op.SIGMOID, input, input)


def floor(TensorBase input not None, *, out=None):
    """Rounds down to a whole number."""
    return unary(op.FLOOR, input, out)


def floor_(TensorBase input not None):
    """`floor` in place."""
    return unary(op.FLOOR, input, input)


def ceil(TensorBase input not None, *, out=None):
    """Rounds up to a whole number."""
    return unary(op.CEIL, input, out)


def ceil_(TensorBase input not None):
    """`ceil` in place."""
    return unary(op.CEIL, input, input)


def trunc(TensorBase input not None, *, out=None):
    """Rounds towards zero to a whole number."""
    return unary(op.TRUNC, input, out)


def trunc_(TensorBase input not None):
    """`trunc` in place."""
    return unary(op.TRUNC, input, input)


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


def relu(TensorBase input not None):
    """Replaces negative elements with zero."""
    return unary(op.RELU, input, None)


def relu_(TensorBase input not None):
    """`relu` in place."""
    return unary(op.RELU, input, input)
