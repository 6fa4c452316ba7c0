"""The cheap operations on float16 and bfloat16, which widen and narrow in registers.

All others pass through float32 tiles, with the same results. Numbers in the formula are float32.
"""

from libc.stdint cimport int64_t, uint16_t
from libc.string cimport memcpy, memset

from ctensor._kernels.copying.floats cimport (
    LANES, Floats, ct_ceilings, ct_floors, ct_greater_or_second, ct_keep_nan, ct_less_or_second, ct_roots,
    ct_rounded, ct_spread, ct_truncated, load_floats, short_t, store_floats,
)
cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.formula cimport Formula
from ctensor._runtime.elements cimport BFLOAT16, CODE_COUNT, FLOAT16, bfloat_t, half_t

cdef enum:
    SIGN_BIT = 0x8000


cdef inline Floats _computed(Floats a, Floats b, int operation) noexcept nogil:
    if operation == op.ADD:
        return a + b
    if operation == op.SUBTRACT:
        return a - b
    if operation == op.MULTIPLY:
        return a * b
    if operation == op.DIVIDE:
        return a / b
    if operation == op.MINIMUM:
        return ct_keep_nan(a, ct_less_or_second(a, b))
    if operation == op.MAXIMUM:
        return ct_keep_nan(a, ct_greater_or_second(a, b))
    if operation == op.RELU:
        return ct_greater_or_second(ct_spread(0), a)
    if operation == op.SQUARE:
        return a * a
    if operation == op.SQRT:
        return ct_roots(a)
    if operation == op.FLOOR:
        return ct_floors(a)
    if operation == op.CEIL:
        return ct_ceilings(a)
    return ct_truncated(a) if operation == op.TRUNC else ct_rounded(a)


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
    if operation == op.ADD:
        _loop(out, a, b, number, groups, op.ADD)
    elif operation == op.SUBTRACT:
        _loop(out, a, b, number, groups, op.SUBTRACT)
    elif operation == op.MULTIPLY:
        _loop(out, a, b, number, groups, op.MULTIPLY)
    elif operation == op.DIVIDE:
        _loop(out, a, b, number, groups, op.DIVIDE)
    elif operation == op.MINIMUM:
        _loop(out, a, b, number, groups, op.MINIMUM)
    elif operation == op.MAXIMUM:
        _loop(out, a, b, number, groups, op.MAXIMUM)
    elif operation == op.RELU:
        _loop(out, a, b, number, groups, op.RELU)
    elif operation == op.SQUARE:
        _loop(out, a, b, number, groups, op.SQUARE)
    elif operation == op.SQRT:
        _loop(out, a, b, number, groups, op.SQRT)
    elif operation == op.FLOOR:
        _loop(out, a, b, number, groups, op.FLOOR)
    elif operation == op.CEIL:
        _loop(out, a, b, number, groups, op.CEIL)
    elif operation == op.TRUNC:
        _loop(out, a, b, number, groups, op.TRUNC)
    else:
        _loop(out, a, b, number, groups, op.ROUND)


cdef inline bint _takes_two(int operation) noexcept nogil:
    return operation in (op.ADD, op.SUBTRACT, op.MULTIPLY, op.DIVIDE, op.MINIMUM, op.MAXIMUM)


cdef void _compute(short_t** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef short_t* out = data[0]
    cdef short_t last_a[LANES]
    cdef short_t last_b[LANES]
    cdef int operation = formula.operation
    cdef const short_t* a = data[1]
    cdef const short_t* b = data[2] if _takes_two(operation) and not formula.has_numbers else NULL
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


cdef void _on_signs(char** data, int64_t count, void* formula) noexcept nogil:
    cdef uint16_t* out = <uint16_t*>data[0]
    cdef const uint16_t* a = <const uint16_t*>data[1]
    cdef int64_t i
    if (<Formula*>formula).operation == op.NEGATE:
        for i in range(count):
            out[i] = a[i] ^ SIGN_BIT
    else:
        for i in range(count):
            out[i] = a[i] & (SIGN_BIT - 1)


cdef void* LOOPS[CODE_COUNT]
LOOPS[FLOAT16] = <void*>_compute[half_t]
LOOPS[BFLOAT16] = <void*>_compute[bfloat_t]


cdef Kernel short_float_kernel(int operation, int code) noexcept nogil:
    """NULL for an operation that has none."""
    if operation == op.NEGATE or operation == op.ABSOLUTE:
        return _on_signs
    cdef bint rounds = operation in (op.FLOOR, op.CEIL, op.TRUNC, op.ROUND)
    if _takes_two(operation) or rounds or operation in (op.RELU, op.SQUARE, op.SQRT):
        return <Kernel>LOOPS[code]
    return NULL
