"""What only floats do: true division, roots, rounding and the transcendental functions."""

from libc.math cimport INFINITY, cos, sin

from ctensor._kernels.formula cimport (
    CEIL, COS, DIVIDE, EXP, FLOOR, INVERSE_SQUARE, LARGEST_REDUCED_ANGLE, LERP, LOG, LOG1P, NAN_TO_NUM,
    RECIPROCAL, ROUND, ROUND_TO_FRACTION, ROUND_TO_MULTIPLE, RSQRT, SIGMOID, SIN, SQRT, TANH, TRUNC, Formula,
    ceil, element_or, exp, fabs, floor, log, log1p, multiply_add, rint, shifted_sine, sigmoid, sqrt, tanh,
    trunc,
)
from ctensor._runtime.elements cimport FLOAT32, real_t


cdef void _sine(real_t* out, const real_t* a, int64_t count, bint cosine) noexcept nogil:
    """Huge angles pass the vector loop unchanged, and are then left to the C library."""
    cdef real_t largest = LARGEST_REDUCED_ANGLE, angle, sine
    cdef bint huge = False
    cdef int64_t i
    for i in range(count):
        angle = a[i]
        sine = shifted_sine(angle, cosine)
        huge |= fabs(angle) > largest
        out[i] = angle if fabs(angle) > largest else sine
    for i in range(count if huge else 0):
        if fabs(out[i]) > largest:
            out[i] = cos(out[i]) if cosine else sin(out[i])


cdef void _transcendental(real_t* out, const real_t* a, int64_t count, int operation) noexcept nogil:
    cdef int64_t i
    if operation == EXP:
        for i in range(count):
            out[i] = exp(a[i])
    elif operation == LOG:
        for i in range(count):
            out[i] = log(a[i])
    elif operation == LOG1P:
        for i in range(count):
            out[i] = log1p(a[i])
    elif operation == TANH:
        for i in range(count):
            out[i] = tanh(a[i])
    elif operation == SIGMOID:
        for i in range(count):
            out[i] = sigmoid(a[i])
    elif operation == SIN or operation == COS:
        _sine(out, a, count, operation == COS)


cdef void _round(real_t* out, const real_t* a, int64_t count, const Formula* formula) noexcept nogil:
    cdef real_t power_of_ten = <real_t>formula.reals[0]
    cdef int64_t i
    if formula.operation == FLOOR:
        for i in range(count):
            out[i] = floor(a[i])
    elif formula.operation == CEIL:
        for i in range(count):
            out[i] = ceil(a[i])
    elif formula.operation == TRUNC:
        for i in range(count):
            out[i] = trunc(a[i])
    elif formula.operation == ROUND:
        for i in range(count):
            out[i] = rint(a[i])
    elif formula.operation == ROUND_TO_FRACTION:
        for i in range(count):
            out[i] = <real_t>rint(a[i] * power_of_ten) / power_of_ten
    elif formula.operation == ROUND_TO_MULTIPLE:
        for i in range(count):
            out[i] = <real_t>rint(a[i] / power_of_ten) * power_of_ten


cdef void _replace_specials(real_t* out, const real_t* a, int64_t count, const double* by) noexcept nogil:
    cdef real_t for_nan = <real_t>by[0], above = <real_t>by[1], below = <real_t>by[2]
    cdef real_t infinity = INFINITY, value, result
    cdef int64_t i
    for i in range(count):
        value = a[i]
        result = for_nan if value != value else value
        result = above if value == infinity else result
        out[i] = below if value == -infinity else result


cdef inline real_t _lerp(real_t start, real_t end, real_t weight) noexcept nogil:
    """Measured from the nearer end, so that both ends are met exactly."""
    cdef real_t half = 0.5, one = 1
    cdef bint early = fabs(weight) < half
    cdef real_t origin = start if early else end, part = weight if early else weight - one
    return multiply_add(part, end - start, origin)


cdef void _compute(real_t* out, char** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef const real_t* a = <const real_t*>data[1]
    cdef const real_t* b
    cdef const real_t* c
    cdef real_t one = 1, number = (<const real_t*>formula.numbers)[0]
    cdef int operation = formula.operation
    cdef int64_t i
    if operation == DIVIDE:
        b = NULL if formula.has_numbers else <real_t*>data[2]
        for i in range(count):
            out[i] = a[i] / element_or(b, i, number)
    elif operation == LERP:
        b, c = <const real_t*>data[2], NULL if formula.has_numbers else <real_t*>data[3]
        for i in range(count):
            out[i] = _lerp(a[i], b[i], element_or(c, i, number))
    elif operation == RECIPROCAL:
        for i in range(count):
            out[i] = one / a[i]
    elif operation == INVERSE_SQUARE:
        for i in range(count):
            out[i] = one / (a[i] * a[i])
    elif operation == SQRT:
        for i in range(count):
            out[i] = sqrt(a[i])
    elif operation == RSQRT:
        for i in range(count):
            out[i] = one / <real_t>sqrt(a[i])
    elif operation == NAN_TO_NUM:
        _replace_specials(out, a, count, formula.reals)
    elif operation < EXP:
        _round(out, a, count, formula)
    else:
        _transcendental(out, a, count, operation)


cdef void floating(char** data, int64_t count, void* formula) noexcept nogil:
    if (<Formula*>formula).code == FLOAT32:
        _compute(<float*>data[0], data, count, <Formula*>formula)
    else:
        _compute(<double*>data[0], data, count, <Formula*>formula)
