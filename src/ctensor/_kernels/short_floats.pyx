"""The cheap operations on float16 and bfloat16, which widen and narrow in registers.

All others pass through float32 tiles, with the same results. Numbers in the formula are float32.
"""

from libc.stdint cimport int64_t, uint16_t
from libc.string cimport memcpy, memset

from ctensor._kernels.floats cimport (
    LANES, Floats, ct_ceilings, ct_floors, ct_greater_or_second, ct_keep_nan, ct_less_or_second, ct_roots,
    ct_rounded, ct_spread, ct_truncated, load_floats, short_t, store_floats,
)
from ctensor._kernels.formula cimport (
    ABSOLUTE, ADD, CEIL, DIVIDE, FLOOR, MAXIMUM, MINIMUM, MULTIPLY, NEGATE, RELU, ROUND, SQRT, SQUARE,
    SUBTRACT, TRUNC, Formula,
)
from ctensor._runtime.elements cimport FLOAT16, bfloat_t, half_t

cdef enum:
    SIGN_BIT = 0x8000


cdef inline Floats _computed(Floats a, Floats b, int operation) noexcept nogil:
    if operation == ADD:
        return a + b
    if operation == SUBTRACT:
        return a - b
    if operation == MULTIPLY:
        return a * b
    if operation == DIVIDE:
        return a / b
    if operation == MINIMUM:
        return ct_keep_nan(a, ct_less_or_second(a, b))
    if operation == MAXIMUM:
        return ct_keep_nan(a, ct_greater_or_second(a, b))
    if operation == RELU:
        return ct_greater_or_second(ct_spread(0), a)
    if operation == SQUARE:
        return a * a
    if operation == SQRT:
        return ct_roots(a)
    if operation == FLOOR:
        return ct_floors(a)
    if operation == CEIL:
        return ct_ceilings(a)
    return ct_truncated(a) if operation == TRUNC else ct_rounded(a)


cdef inline void _loop(
    short_t* out, const short_t* a, const short_t* b, float number, int64_t groups, int operation
) noexcept nogil:
    """`b` is NULL where the number stands for it."""
    cdef Floats numbers = ct_spread(number), second
    cdef int64_t group, i
    for group in range(groups):
        i = group * LANES
        second = numbers if b == NULL else load_floats(b + i)
        store_floats(out + i, _computed(load_floats(a + i), second, operation))


cdef void _in_groups(
    short_t* out, const short_t* a, const short_t* b, float number, int64_t groups, int operation
) noexcept nogil:
    """Each operation is spelled out, so that it gets a loop of its own."""
    if operation == ADD:
        _loop(out, a, b, number, groups, ADD)
    elif operation == SUBTRACT:
        _loop(out, a, b, number, groups, SUBTRACT)
    elif operation == MULTIPLY:
        _loop(out, a, b, number, groups, MULTIPLY)
    elif operation == DIVIDE:
        _loop(out, a, b, number, groups, DIVIDE)
    elif operation == MINIMUM:
        _loop(out, a, b, number, groups, MINIMUM)
    elif operation == MAXIMUM:
        _loop(out, a, b, number, groups, MAXIMUM)
    elif operation == RELU:
        _loop(out, a, b, number, groups, RELU)
    elif operation == SQUARE:
        _loop(out, a, b, number, groups, SQUARE)
    elif operation == SQRT:
        _loop(out, a, b, number, groups, SQRT)
    elif operation == FLOOR:
        _loop(out, a, b, number, groups, FLOOR)
    elif operation == CEIL:
        _loop(out, a, b, number, groups, CEIL)
    elif operation == TRUNC:
        _loop(out, a, b, number, groups, TRUNC)
    else:
        _loop(out, a, b, number, groups, ROUND)


cdef inline bint _takes_two(int operation) noexcept nogil:
    return operation in (ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, MAXIMUM)


cdef void _compute(short_t* out, char** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef short_t last_a[LANES]
    cdef short_t last_b[LANES]
    cdef int operation = formula.operation
    cdef const short_t* a = <const short_t*>data[1]
    cdef const short_t* b = <short_t*>data[2] if _takes_two(operation) and not formula.has_numbers else NULL
    cdef float number = (<const float*>formula.numbers)[0] if formula.has_numbers else 0
    cdef int64_t done = count // LANES * LANES, rest = (count - done) * sizeof(short_t)
    _in_groups(out, a, b, number, count // LANES, operation)
    if rest:
        memset(last_a, 0, sizeof(last_a))
        memcpy(last_a, a + done, rest)
        if b != NULL:
            memset(last_b, 0, sizeof(last_b))
            b = <const short_t*>memcpy(last_b, b + done, rest)
        _in_groups(&last_a[0], &last_a[0], b, number, 1, operation)
        memcpy(out + done, last_a, rest)


cdef void _on_halves(char** data, int64_t count, void* formula) noexcept nogil:
    _compute(<half_t*>data[0], data, count, <Formula*>formula)


cdef void _on_bfloats(char** data, int64_t count, void* formula) noexcept nogil:
    _compute(<bfloat_t*>data[0], data, count, <Formula*>formula)


cdef void _on_signs(char** data, int64_t count, void* formula) noexcept nogil:
    cdef uint16_t* out = <uint16_t*>data[0]
    cdef const uint16_t* a = <const uint16_t*>data[1]
    cdef int64_t i
    if (<Formula*>formula).operation == NEGATE:
        for i in range(count):
            out[i] = a[i] ^ SIGN_BIT
    else:
        for i in range(count):
            out[i] = a[i] & (SIGN_BIT - 1)


cdef Kernel short_float_kernel(int operation, int code) noexcept nogil:
    """NULL for an operation that has none."""
    if operation == NEGATE or operation == ABSOLUTE:
        return _on_signs
    if _takes_two(operation) or operation in (RELU, SQUARE, SQRT, FLOOR, CEIL, TRUNC, ROUND):
        return _on_halves if code == FLOAT16 else _on_bfloats
    return NULL
