"""Division to a whole quotient, and its remainders. No divisor traps, though callers refuse a zero."""

from libc.math cimport NAN
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.formula cimport (
    HAS_FMA, Formula, copysign, fabs, floor, fmod, multiply_add, trunc,
)
from ctensor._runtime.elements cimport (
    CODE_COUNT, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, integer_t, real_t,
)


cdef extern from "ctensor/_kernels/elementwise/wide_product.h" nogil:
    uint64_t upper_product "ct_upper_product"(uint64_t a, uint64_t b)
    uint64_t scaled_reciprocal "ct_scaled_reciprocal"(uint64_t divisor, int power)
    int leading_zeros "__builtin_clzll"(uint64_t value)


cdef extern from "ctensor/_kernels/elementwise/quotients.h" nogil:
    int64_t ct_quotients_16(int16_t* out, const int16_t* a, int64_t count, uint64_t reciprocal, int shift)
    int64_t ct_quotients_32(int32_t* out, const int32_t* a, int64_t count, uint64_t reciprocal, int shift)
    int64_t ct_quotients_64(int64_t* out, const int64_t* a, int64_t count, uint64_t reciprocal, int shift)

cdef enum:
    CHUNK = 256


cdef inline integer_t _quotient(integer_t a, integer_t b) noexcept nogil:
    """Rounded towards zero. Narrow integers divide exactly as floats, which have vector instructions."""
    cdef integer_t quotient, divisor = 1 if (b == 0) | (<int64_t>b == -1) else b
    if integer_t is int64_t:
        quotient = a // divisor
    elif integer_t is int32_t:
        quotient = <int32_t>(<double>a / <double>divisor)
    else:
        quotient = <integer_t><int32_t>(<float>a / <float>divisor)
    return <integer_t>-quotient if <int64_t>b == -1 else quotient


cdef inline uint16_t _upper_half(uint16_t a, uint16_t b) noexcept nogil:
    return <uint32_t>a * b >> 16


cdef inline integer_t _times_reciprocal(integer_t magnitude, uint64_t reciprocal, int shift) noexcept nogil:
    if integer_t is int64_t:
        return upper_product(magnitude, reciprocal) >> shift
    elif integer_t is int32_t:
        return <uint32_t>(<uint64_t><uint32_t>magnitude * <uint32_t>reciprocal >> 32) >> shift
    elif integer_t is int16_t:
        return _upper_half(magnitude, reciprocal) >> (shift & 15)
    else:
        return _upper_half(<uint8_t>magnitude, reciprocal)


cdef inline integer_t _floor_quotient_by(integer_t a, uint64_t reciprocal, int shift) noexcept nogil:
    """Flipping the bits of a negative dividend, and of its quotient, rounds down."""
    cdef integer_t sign = -1 if a < 0 else 0
    return sign ^ _times_reciprocal(<integer_t>(a ^ sign), reciprocal, shift)


cdef void _floor_quotients(
    integer_t* out, const integer_t* a, int64_t count, uint64_t reciprocal, int shift
) noexcept nogil:
    cdef int64_t done = 0, i
    if integer_t is int16_t:
        done = ct_quotients_16(out, a, count, reciprocal, shift)
    elif integer_t is int32_t:
        done = ct_quotients_32(out, a, count, reciprocal, shift)
    elif integer_t is int64_t:
        done = ct_quotients_64(out, a, count, reciprocal, shift)
    for i in range(done, count):
        out[i] = _floor_quotient_by(a[i], reciprocal, shift)


cdef void _divide_by_number(
    integer_t* out, const integer_t* a, integer_t divisor, int64_t count, int operation
) noexcept nogil:
    """For a divisor above 1. For bytes, a reciprocal of 16 bits is exact without a shift."""
    cdef int shift = 0 if sizeof(integer_t) == 1 else 63 - leading_zeros(divisor - 1)
    cdef uint64_t reciprocal = scaled_reciprocal(divisor, max(16, 8 * <int>sizeof(integer_t)) + shift)
    cdef integer_t quotients[CHUNK]
    cdef integer_t rest, step
    cdef int64_t i, length
    if operation == op.FLOOR_DIVIDE:
        _floor_quotients(out, a, count, reciprocal, shift)
        return
    while count > 0:
        length = min(count, <int64_t>CHUNK)
        _floor_quotients(&quotients[0], a, length, reciprocal, shift)
        for i in range(length):
            rest = a[i] - quotients[i] * divisor
            step = -1 if (operation != op.REMAINDER) & (a[i] < 0) & (rest != 0) else 0
            rest -= step & divisor
            out[i] = <integer_t>(quotients[i] - step) if operation == op.TRUNC_DIVIDE else rest
        out, a, count = out + length, a + length, count - length


cdef void _divide_integers(integer_t** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef integer_t* out = data[0]
    cdef const integer_t* a = data[1]
    cdef int operation = formula.operation
    if formula.has_numbers:
        _divide_by_number(out, a, (<const integer_t*>formula.numbers)[0], count, operation)
        return
    cdef const integer_t* b = data[2]
    cdef bint floors = operation == op.FLOOR_DIVIDE or operation == op.REMAINDER
    cdef bint gives_rest = operation == op.REMAINDER or operation == op.FMOD
    cdef integer_t dividend, divisor, quotient, rest, step
    cdef int64_t i
    for i in range(count):
        dividend, divisor = a[i], b[i]
        quotient = _quotient(dividend, divisor)
        rest = dividend - quotient * divisor
        step = -1 if floors & (rest != 0) & (<integer_t>(rest ^ divisor) < 0) else 0
        out[i] = <integer_t>(rest + (step & divisor)) if gives_rest else <integer_t>(quotient + step)


cdef void _fmod(real_t* rests, const real_t* a, const real_t* b, int64_t count) noexcept nogil:
    """C's `fmod`, which is called only where a fused multiply-add cannot give the exact remainder."""
    cdef real_t exact_below = 2.0 ** 23 if real_t is float else 2.0 ** 52
    cdef real_t dividend, divisor, quotient, rest, zero = 0, unknown = <real_t>NAN
    cdef int64_t i
    cdef bint missing = not HAS_FMA
    for i in range(count if HAS_FMA else 0):
        dividend, divisor = fabs(a[i]), fabs(b[i])
        quotient = trunc(dividend / divisor)
        rest = multiply_add(-quotient, divisor, dividend)
        rest += divisor if rest < zero else zero  # the quotient was rounded up
        rest = rest if quotient < exact_below else unknown
        rests[i] = copysign(rest, a[i])
        missing |= rest != rest
    for i in range(count if missing else 0):
        if not HAS_FMA or rests[i] != rests[i]:
            rests[i] = fmod(a[i], b[i])


cdef inline bint _signs_differ(real_t rest, real_t divisor) noexcept nogil:
    return (rest != 0) & ((rest < 0) ^ (divisor < 0))


cdef inline real_t _floor_quotient(real_t a, real_t b, real_t rest) noexcept nogil:
    """As Python's `//`, which agrees with `%` where `floor(a / b)` does not."""
    cdef real_t zero = 0, one = 1, half = 0.5, plain = a / b
    cdef real_t quotient = (a - rest) / b - (one if _signs_differ(rest, b) else zero)
    cdef real_t whole = floor(quotient)
    whole += one if quotient - whole > half else zero
    whole = copysign(whole, plain)
    return plain if b == zero else whole


cdef void _divide_reals(real_t** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef real_t* out = data[0]
    cdef const real_t* a = data[1]
    cdef const real_t* b = data[2]
    cdef int operation = formula.operation
    cdef real_t rests[CHUNK]
    cdef real_t moved
    cdef int64_t i, length
    if operation == op.TRUNC_DIVIDE:
        for i in range(count):
            out[i] = trunc(a[i] / b[i])
        return
    while count > 0:
        length = min(count, <int64_t>CHUNK)
        _fmod(&rests[0], a, b, length)
        if operation == op.FLOOR_DIVIDE:
            for i in range(length):
                out[i] = _floor_quotient(a[i], b[i], rests[i])
        else:
            for i in range(length):
                moved = rests[i] + b[i]
                out[i] = moved if (operation == op.REMAINDER) & _signs_differ(rests[i], b[i]) else rests[i]
        out, a, b, count = out + length, a + length, b + length, count - length


cdef void* LOOPS[CODE_COUNT]
LOOPS[UINT8] = <void*>_divide_integers[uint8_t]
LOOPS[INT8] = <void*>_divide_integers[int8_t]
LOOPS[INT16] = <void*>_divide_integers[int16_t]
LOOPS[INT32] = <void*>_divide_integers[int32_t]
LOOPS[INT64] = <void*>_divide_integers[int64_t]
LOOPS[FLOAT32] = <void*>_divide_reals[float]
LOOPS[FLOAT64] = <void*>_divide_reals[double]


cdef Kernel division(int code) noexcept nogil:
    return <Kernel>LOOPS[code]
