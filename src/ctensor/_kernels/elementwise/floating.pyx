"""What only floats do: true division, roots, rounding and the transcendental functions."""

from libc.math cimport INFINITY, M_2_SQRTPI, NAN, cos, erf, sin
from libc.stdint cimport int64_t

cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.formula cimport (
    LARGEST_REDUCED_ANGLE, Formula, ceil, copysign, element_or, exp, fabs, floor, log, log1p, log2, log10,
    pow, rint, shifted_sine, sigmoid, sqrt, tanh, trunc,
)
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, FLOAT64, real_t

cdef enum:
    CHUNK = 512
    MOST_MULTIPLIED = 256  # a larger exponent goes through the logarithm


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


cdef void _raise_to_whole(float* out, const float* a, int exponent, int64_t count) noexcept nogil:
    """Squares and multiplies. In float64, all the steps round far less than the last one to float32."""
    cdef double squares[CHUNK]
    cdef double powers[CHUNK]
    cdef int64_t i, length, bits
    while count > 0:
        length, bits = min(count, <int64_t>CHUNK), abs(exponent)
        for i in range(length):
            squares[i], powers[i] = a[i], 1
        while bits:
            for i in range(length if bits & 1 else 0):
                powers[i] *= squares[i]
            bits >>= 1
            for i in range(length if bits else 0):
                squares[i] *= squares[i]
        for i in range(length):
            out[i] = <float>(1 / powers[i] if exponent < 0 else powers[i])
        out, a, count = out + length, a + length, count - length


cdef void _raise(float* out, const float* a, const float* b, float number, int64_t count) noexcept nogil:
    """Through float64's logarithm. Where that gives NaN, or loses a sign, the C library decides."""
    cdef float powers[CHUNK]
    cdef double logarithms[CHUNK]
    cdef float exponent
    cdef int64_t done = 0, i, length
    cdef int missing
    while done < count:
        length, missing = min(count - done, <int64_t>CHUNK), 0
        for i in range(length):  # one loop for all would be too long for the processor to overlap its turns
            logarithms[i] = log(<double>a[done + i])
        for i in range(length):
            exponent = element_or(b, done + i, number)
            powers[i] = <float>NAN if copysign(<float>1, a[done + i]) < <float>0 else exponent
        for i in range(length):
            powers[i] = <float>exp(powers[i] * logarithms[i])
            missing |= powers[i] != powers[i]
        for i in range(length if missing else 0):
            if powers[i] != powers[i]:
                powers[i] = pow(a[done + i], element_or(b, done + i, number))
        for i in range(length):
            out[done + i] = powers[i]
        done += length


cdef void _power(real_t* out, const real_t* a, const real_t* b, real_t number, int64_t count) noexcept nogil:
    cdef int64_t i
    if real_t is double:
        for i in range(count):
            out[i] = pow(a[i], element_or(b, i, number))
    elif b == NULL and fabs(number) <= <double>MOST_MULTIPLIED and number == <int>number:
        _raise_to_whole(out, a, <int>number, count)
    else:
        _raise(out, a, b, number, count)


cdef inline float _erf(float x) noexcept nogil:
    """Taylor's series below 1, and formula 7.1.26 of Abramowitz and Stegun above."""
    cdef float one = 1, size = fabs(x), square = x * x, near = 0, t = one / (one + <float>0.3275911 * size)
    cdef int n
    for n in range(10, 0, -1):
        near = (near + one / (2 * n + 1)) * (square * (-one / n))
    cdef float far = <float>-1.453152027 + t * <float>1.061405429
    far = t * (<float>0.254829592 + t * (<float>-0.284496736 + t * (<float>1.421413741 + t * far)))
    near, far = (near + one) * x * <float>M_2_SQRTPI, copysign(one - far * <float>exp(-square), x)
    return near if size < one else far


cdef void _of_one(real_t* out, const real_t* a, int64_t count, const Formula* formula) noexcept nogil:
    cdef real_t one = 1, power_of_ten = <real_t>formula.reals[0]
    cdef int operation = formula.operation
    cdef int64_t i
    if operation == op.RECIPROCAL:
        for i in range(count):
            out[i] = one / a[i]
    elif operation == op.INVERSE_SQUARE:
        for i in range(count):
            out[i] = one / (a[i] * a[i])
    elif operation == op.SQRT:
        for i in range(count):
            out[i] = sqrt(a[i])
    elif operation == op.RSQRT:
        for i in range(count):
            out[i] = one / <real_t>sqrt(a[i])
    elif operation == op.NAN_TO_NUM:
        _replace_specials(out, a, count, formula.reals)
    elif operation == op.EXP:
        for i in range(count):
            out[i] = exp(a[i])
    elif operation == op.LOG:
        for i in range(count):
            out[i] = log(a[i])
    elif operation == op.LOG1P:
        for i in range(count):
            out[i] = log1p(a[i])
    elif operation == op.LOG2:
        for i in range(count):
            out[i] = log2(a[i])
    elif operation == op.LOG10:
        for i in range(count):
            out[i] = log10(a[i])
    elif operation == op.ERF:
        for i in range(count):
            out[i] = _erf(<float>a[i]) if real_t is float else erf(a[i])
    elif operation == op.TANH:
        for i in range(count):
            out[i] = tanh(a[i])
    elif operation == op.SIGMOID:
        for i in range(count):
            out[i] = sigmoid(a[i])
    elif operation == op.SIN or operation == op.COS:
        _sine(out, a, count, operation == op.COS)
    elif operation == op.FLOOR:
        for i in range(count):
            out[i] = floor(a[i])
    elif operation == op.CEIL:
        for i in range(count):
            out[i] = ceil(a[i])
    elif operation == op.TRUNC:
        for i in range(count):
            out[i] = trunc(a[i])
    elif operation == op.ROUND:
        for i in range(count):
            out[i] = rint(a[i])
    elif operation == op.ROUND_TO_FRACTION:
        for i in range(count):
            out[i] = <real_t>rint(a[i] * power_of_ten) / power_of_ten
    elif operation == op.ROUND_TO_MULTIPLE:
        for i in range(count):
            out[i] = <real_t>rint(a[i] / power_of_ten) * power_of_ten


cdef void _replace_specials(real_t* out, const real_t* a, int64_t count, const double* by) noexcept nogil:
    cdef real_t for_nan = <real_t>by[0], above = <real_t>by[1], below = <real_t>by[2]
    cdef real_t infinity = INFINITY, value, result
    cdef int64_t i
    if above == infinity and below == -infinity:
        for i in range(count):
            out[i] = for_nan if a[i] != a[i] else a[i]
        return
    for i in range(count):
        value = a[i]
        result = for_nan if value != value else value
        result = above if value == infinity else result
        out[i] = below if value == -infinity else result


cdef void _compute(real_t** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef real_t* out = data[0]
    cdef const real_t* a = data[1]
    cdef const real_t* b
    cdef real_t number = (<const real_t*>formula.numbers)[0]
    cdef int operation = formula.operation
    cdef int64_t i
    if formula.input_count == 1:
        _of_one(out, a, count, formula)
    elif operation == op.DIVIDE:
        b = NULL if formula.has_numbers else data[2]
        for i in range(count):
            out[i] = a[i] / element_or(b, i, number)
    elif operation == op.REAL_POWER:
        b = NULL if formula.has_numbers else data[2]
        _power(out, a, b, number, count)


cdef void* LOOPS[CODE_COUNT]
LOOPS[FLOAT32] = <void*>_compute[float]
LOOPS[FLOAT64] = <void*>_compute[double]


cdef Kernel floating(int code) noexcept nogil:
    return <Kernel>LOOPS[code]
