"""Arithmetic that takes less time than its operands take to arrive. Integers wrap."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.formula cimport Formula, element_or, fabs, multiply_add
from ctensor._runtime.elements cimport (
    CODE_COUNT, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, integer_t, number_t, real_t,
)

cdef enum:
    CHUNK = 512


cdef inline bint _is_nan(number_t a) noexcept nogil:
    if number_t is float or number_t is double:
        return a != a
    else:
        return False


cdef inline number_t _larger(number_t a, number_t b) noexcept nogil:
    """NaN, if either is."""
    cdef number_t larger = a if a > b else b
    return a if _is_nan(a) else larger


cdef inline number_t _smaller(number_t a, number_t b) noexcept nogil:
    cdef number_t smaller = a if a < b else b
    return a if _is_nan(a) else smaller


cdef inline number_t _absolute(number_t a) noexcept nogil:
    if number_t is float or number_t is double:
        return fabs(a)
    else:
        return <number_t>-a if a < 0 else a


cdef inline number_t _sign(number_t a) noexcept nogil:
    cdef number_t zero = 0, one = 1
    if number_t is float or number_t is double:
        return one if a > zero else -one if a < zero else zero
    elif number_t is uint8_t:
        return _smaller(a, one)
    else:
        return _larger(_smaller(a, one), <number_t>-one)


cdef void _raise(
    integer_t* out, const integer_t* a, const integer_t* b, integer_t number, int64_t count
) noexcept nogil:
    """Squares and multiplies a chunk at a time, so that each step is a vector loop."""
    cdef integer_t squares[CHUNK]
    cdef integer_t exponents[CHUNK]
    cdef integer_t zero = 0, one = 1, base, exponent, bits, bit, factor
    cdef int64_t done = 0, i, length
    while done < count:
        length, bits = min(count - done, <int64_t>CHUNK), 0
        for i in range(length):
            base, exponent = a[done + i], element_or(b, done + i, number)
            # Below zero, only the powers of 1 and -1 are whole, and they go by the parity.
            squares[i], exponents[i] = base, <integer_t>(exponent & one) if exponent < 0 else exponent
            out[done + i] = zero if (exponent < 0) & (_absolute(base) != one) else one
            bits |= exponents[i]
        while bits:
            for i in range(length):
                bit, base = exponents[i] & one, squares[i]
                factor = base if bit else one
                out[done + i] *= factor
                squares[i], exponents[i] = base * base, exponents[i] >> 1
            bits >>= 1
        done += length


cdef void _raise_to(integer_t* out, const integer_t* a, int64_t exponent, int64_t count) noexcept nogil:
    """As `_raise`, for one exponent that is not negative."""
    cdef integer_t squares[CHUNK]
    cdef int64_t i, length, bits
    while count > 0:
        length, bits = min(count, <int64_t>CHUNK), exponent
        for i in range(length):
            squares[i] = a[i]
            out[i] = 1
        while bits:
            for i in range(length if bits & 1 else 0):
                out[i] *= squares[i]
            bits >>= 1
            for i in range(length if bits else 0):
                squares[i] *= squares[i]
        out, a, count = out + length, a + length, count - length


cdef void _shift_by(integer_t* out, const integer_t* a, int by, int64_t count, bint left) noexcept nogil:
    """By less than the width. Bytes have no vector shift, and go by pairs."""
    cdef uint16_t kept, pair
    cdef int64_t done = 0, i
    by &= 8 * <int>sizeof(integer_t) - 1
    if integer_t is uint8_t:
        kept, done = 0x0101 * <uint8_t>(0xff << by if left else 0xff >> by), count // 2 * 2
        for i in range(count // 2):
            memcpy(&pair, a + 2 * i, 2)
            pair = (<uint16_t>(pair << by) if left else <uint16_t>(pair >> by)) & kept
            memcpy(out + 2 * i, &pair, 2)
    for i in range(done, count):
        out[i] = <integer_t>(<uint64_t>a[i] << by) if left else <integer_t>(a[i] >> by)


cdef void _shift(
    integer_t* out, const integer_t* a, const integer_t* b, integer_t number, int64_t count, bint left
) noexcept nogil:
    """A negative or too long shift moves all bits out."""
    cdef integer_t width = 8 * sizeof(integer_t), value, by, beyond
    cdef int64_t i
    if left:
        for i in range(count):
            by = element_or(b, i, number)
            value = a[i] * <integer_t>(<uint64_t>1 << (by & (width - 1)))
            out[i] = value if <uint64_t>by < <uint64_t>width else 0
    else:
        for i in range(count):
            value, by = a[i], element_or(b, i, number)
            beyond = -1 if value < 0 else 0
            value >>= by & (width - 1)
            out[i] = value if <uint64_t>by < <uint64_t>width else beyond


cdef void _clamp_to(
    number_t* out, const number_t* a, int64_t count, number_t low, number_t high
) noexcept nogil:
    cdef number_t value
    cdef int64_t i
    if _is_nan(low) or _is_nan(high):
        for i in range(count):
            out[i] = low + high
        return
    for i in range(count):
        value = low if a[i] < low else a[i]
        out[i] = high if value > high else value


cdef inline real_t _lerp(real_t start, real_t end, real_t weight) noexcept nogil:
    """Measured from the nearer end, so that both ends are met exactly."""
    cdef real_t half = 0.5, one = 1
    cdef bint early = fabs(weight) < half
    cdef real_t origin = start if early else end, part = weight if early else weight - one
    return multiply_add(part, end - start, origin)


cdef void _of_one(number_t* out, const number_t* a, int64_t count, int operation) noexcept nogil:
    cdef number_t zero = 0, value
    cdef int64_t i
    if operation == op.IDENTITY:
        for i in range(count):
            out[i] = a[i]
    elif operation == op.NEGATE:
        for i in range(count):
            out[i] = -a[i]
    elif operation == op.ABSOLUTE:
        for i in range(count):
            out[i] = _absolute(a[i])
    elif operation == op.SIGN:
        for i in range(count):
            out[i] = _sign(a[i])
    elif operation == op.RELU:
        for i in range(count):
            value = a[i]
            out[i] = zero if value < zero else value
    elif operation == op.SQUARE:
        for i in range(count):
            out[i] = a[i] * a[i]
    elif operation == op.CUBE:
        for i in range(count):
            out[i] = a[i] * a[i] * a[i]


cdef void _compute(number_t** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef number_t* out = data[0]
    cdef const number_t* a = data[1]
    cdef const number_t* b
    cdef const number_t* c
    cdef number_t a_factor, b_factor
    cdef int operation = formula.operation
    cdef int64_t i
    if formula.input_count == 1:
        _of_one(out, a, count, operation)
        return
    b = NULL if formula.has_numbers else data[2]
    cdef number_t number = (<const number_t*>formula.numbers)[0]
    if operation == op.ADD:
        for i in range(count):
            out[i] = a[i] + element_or(b, i, number)
    elif operation == op.SUBTRACT:
        for i in range(count):
            out[i] = a[i] - element_or(b, i, number)
    elif operation == op.MULTIPLY:
        for i in range(count):
            out[i] = a[i] * element_or(b, i, number)
    elif operation == op.MINIMUM:
        for i in range(count):
            out[i] = _smaller(a[i], element_or(b, i, number))
    elif operation == op.MAXIMUM:
        for i in range(count):
            out[i] = _larger(a[i], element_or(b, i, number))
    elif operation == op.CLAMP and formula.has_numbers:
        _clamp_to(out, a, count, number, (<const number_t*>&formula.numbers[1])[0])
    elif operation == op.CLAMP:
        c = data[3]
        for i in range(count):
            out[i] = _smaller(_larger(a[i], b[i]), c[i])
    elif operation == op.SCALED_SUM:
        if number_t is float or number_t is double:
            a_factor, b_factor = <number_t>formula.reals[0], <number_t>formula.reals[1]
        else:
            a_factor, b_factor = <number_t>formula.integers[0], <number_t>formula.integers[1]
        for i in range(count):
            out[i] = a_factor * a[i] + b_factor * element_or(b, i, number)
    elif number_t is float or number_t is double:
        if operation == op.LERP:
            b, c = data[2], NULL if formula.has_numbers else data[3]
            for i in range(count):
                out[i] = _lerp(a[i], b[i], element_or(c, i, number))
    elif operation == op.POWER and formula.has_numbers and number >= 0:
        _raise_to(out, a, number, count)
    elif operation == op.POWER:
        _raise(out, a, b, number, count)
    elif operation == op.SHIFT_LEFT or operation == op.SHIFT_RIGHT:
        if formula.has_numbers and <uint64_t>number < 8 * sizeof(number_t):
            _shift_by(out, a, number, count, operation == op.SHIFT_LEFT)
        else:
            _shift(out, a, b, number, count, operation == op.SHIFT_LEFT)


cdef void* LOOPS[CODE_COUNT]
LOOPS[UINT8] = <void*>_compute[uint8_t]
LOOPS[INT8] = <void*>_compute[int8_t]
LOOPS[INT16] = <void*>_compute[int16_t]
LOOPS[INT32] = <void*>_compute[int32_t]
LOOPS[INT64] = <void*>_compute[int64_t]
LOOPS[FLOAT32] = <void*>_compute[float]
LOOPS[FLOAT64] = <void*>_compute[double]


cdef Kernel arithmetic(int code) noexcept nogil:
    return <Kernel>LOOPS[code]
