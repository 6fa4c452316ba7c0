"""Comparisons, and logic on bools and on bits."""

from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.formula cimport Formula, element_or, fabs, ordered_t
from ctensor._runtime.elements cimport (
    BOOL, CODE_COUNT, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, is_float,
    itemsize, real_t, word_t,
)


cdef extern from "ctensor/_kernels/elementwise/truths.h" nogil:
    const bint PACKS_TRUTHS "CT_PACKS_TRUTHS"
    void ct_pack_truths(uint8_t* out, const int64_t* masks)

cdef enum:
    GROUP = 32  # what `ct_pack_truths` takes


cdef void _classify(uint8_t* out, const real_t* a, int64_t count, int operation) noexcept nogil:
    cdef real_t infinity = INFINITY
    cdef int64_t i
    if operation == op.IS_NAN:
        for i in range(count):
            out[i] = a[i] != a[i]
    elif operation == op.IS_INF:
        for i in range(count):
            out[i] = fabs(a[i]) == infinity
    elif operation == op.IS_FINITE:
        for i in range(count):
            out[i] = fabs(a[i]) < infinity


cdef void _reals_close(
    uint8_t* out, const real_t* a, const real_t* b, int64_t count, const double* options
) noexcept nogil:
    cdef real_t relative = <real_t>options[0], absolute = <real_t>options[1], infinity = INFINITY
    cdef real_t x, y, distance
    cdef bint nans_match = options[2] != 0
    cdef int64_t i
    for i in range(count):
        x, y = a[i], b[i]
        distance = fabs(x - y)
        out[i] = (
            (x == y)
            | ((distance < infinity) & (distance <= absolute + relative * <real_t>fabs(y)))
            | ((x != x) & (y != y) & nans_match)
        )


cdef inline bint _integers_close(ordered_t x, ordered_t y, const double* options) noexcept nogil:
    cdef uint64_t distance = <uint64_t>max(x, y) - <uint64_t>min(x, y)
    return <double>distance <= options[1] + options[0] * fabs(<double>y)


cdef inline bint _holds(ordered_t a, ordered_t b, int operation) noexcept nogil:
    if operation == op.EQUAL:
        return a == b
    if operation == op.NOT_EQUAL:
        return a != b
    if operation == op.LESS:
        return a < b
    if operation == op.LESS_EQUAL:
        return a <= b
    return a > b if operation == op.GREATER else a >= b


cdef inline void _order(
    uint8_t* out, const ordered_t* a, const ordered_t* b, ordered_t number, int64_t count, int operation
) noexcept nogil:
    cdef int64_t masks[GROUP]
    cdef int64_t done = 0, i
    while PACKS_TRUTHS and sizeof(ordered_t) == 8 and done + GROUP <= count:
        for i in range(GROUP):
            masks[i] = -<int64_t>_holds(a[done + i], element_or(b, done + i, number), operation)
        ct_pack_truths(out + done, masks)
        done += GROUP
    for i in range(done, count):
        out[i] = _holds(a[i], element_or(b, i, number), operation)


cdef void _compare(ordered_t** data, int64_t count, const Formula* formula) noexcept nogil:
    cdef const ordered_t* a = data[1]
    cdef uint8_t* out = <uint8_t*>data[0]
    cdef int operation = formula.operation
    cdef int64_t i
    if ordered_t is float or ordered_t is double:
        if formula.input_count == 1:
            _classify(out, a, count, operation)
            return
    cdef const ordered_t* b = NULL if formula.has_numbers else data[2]
    cdef ordered_t number = (<const ordered_t*>formula.numbers)[0]
    if operation == op.EQUAL:
        _order(out, a, b, number, count, op.EQUAL)
    elif operation == op.NOT_EQUAL:
        _order(out, a, b, number, count, op.NOT_EQUAL)
    elif operation == op.LESS:
        _order(out, a, b, number, count, op.LESS)
    elif operation == op.LESS_EQUAL:
        _order(out, a, b, number, count, op.LESS_EQUAL)
    elif operation == op.GREATER:
        _order(out, a, b, number, count, op.GREATER)
    elif operation == op.GREATER_EQUAL:
        _order(out, a, b, number, count, op.GREATER_EQUAL)
    elif operation == op.IS_CLOSE:
        if ordered_t is float or ordered_t is double:
            _reals_close(out, a, b, count, formula.reals)
        else:
            for i in range(count):
                out[i] = _integers_close(a[i], b[i], formula.reals)


cdef void _compare_bools(char** data, int64_t count, const Formula* formula) noexcept nogil:
    """Any byte but zero is true, so this looks up the outcome instead of comparing the bytes."""
    cdef uint8_t* out = <uint8_t*>data[0]
    cdef const uint8_t* a = <const uint8_t*>data[1]
    cdef const uint8_t* b = NULL if formula.has_numbers else <uint8_t*>data[2]
    cdef uint8_t number = (<const uint8_t*>formula.numbers)[0], first, second
    cdef uint8_t if_same = _holds[uint8_t](0, 0, formula.operation)
    cdef uint8_t flip_less = _holds[uint8_t](0, 1, formula.operation) ^ if_same
    cdef uint8_t flip_greater = _holds[uint8_t](1, 0, formula.operation) ^ if_same
    cdef int64_t i
    for i in range(count):
        first, second = min(a[i], <uint8_t>1), min(element_or(b, i, number), <uint8_t>1)
        out[i] = if_same ^ ((first ^ second) & ((first & flip_greater) | (second & flip_less)))


cdef void* LOOPS[CODE_COUNT]
LOOPS[UINT8] = <void*>_compare[uint8_t]
LOOPS[INT8] = <void*>_compare[int8_t]
LOOPS[INT16] = <void*>_compare[int16_t]
LOOPS[INT32] = <void*>_compare[int32_t]
LOOPS[INT64] = <void*>_compare[int64_t]
LOOPS[FLOAT32] = <void*>_compare[float]
LOOPS[FLOAT64] = <void*>_compare[double]
LOOPS[UINT16] = <void*>_compare[uint16_t]
LOOPS[UINT32] = <void*>_compare[uint32_t]
LOOPS[UINT64] = <void*>_compare[uint64_t]
LOOPS[BOOL] = <void*>_compare_bools


cdef Kernel comparison(int code) noexcept nogil:
    return <Kernel>LOOPS[code]


cdef void _on_truths(const word_t* a, char** data, int64_t count, int operation) noexcept nogil:
    cdef uint8_t* out = <uint8_t*>data[0]
    cdef int64_t i
    if operation == op.LOGICAL_NOT:
        for i in range(count):
            out[i] = a[i] == 0
        return
    cdef const word_t* b = <const word_t*>data[2]
    if operation == op.LOGICAL_AND:
        for i in range(count):
            out[i] = (a[i] != 0) & (b[i] != 0) if word_t is uint64_t else min(a[i], b[i]) != 0
    elif operation == op.LOGICAL_OR:
        for i in range(count):
            out[i] = (a[i] | b[i]) != 0
    elif operation == op.LOGICAL_XOR:
        for i in range(count):
            out[i] = (a[i] != 0) ^ (b[i] != 0)


cdef void _on_bits(char** data, int64_t count, void* formula) noexcept nogil:
    cdef uint8_t* out = <uint8_t*>data[0]
    cdef const uint8_t* a = <const uint8_t*>data[1]
    cdef int operation = (<Formula*>formula).operation
    cdef int64_t nbytes = count * itemsize((<Formula*>formula).code), i
    if operation == op.BITWISE_NOT:
        for i in range(nbytes):
            out[i] = ~a[i]
        return
    cdef const uint8_t* b = <const uint8_t*>data[2]
    if operation == op.BITWISE_AND:
        for i in range(nbytes):
            out[i] = a[i] & b[i]
    elif operation == op.BITWISE_OR:
        for i in range(nbytes):
            out[i] = a[i] | b[i]
    elif operation == op.BITWISE_XOR:
        for i in range(nbytes):
            out[i] = a[i] ^ b[i]


cdef void _on_any_width(char** data, int64_t count, void* formula) noexcept nogil:
    cdef int operation = (<Formula*>formula).operation, size = itemsize((<Formula*>formula).code)
    if operation == op.NEVER or operation == op.ALWAYS:
        memset(data[0], operation == op.ALWAYS, count)
    elif size == 1:
        _on_truths(<const uint8_t*>data[1], data, count, operation)
    elif size == 2:
        _on_truths(<const uint16_t*>data[1], data, count, operation)
    elif size == 4:
        _on_truths(<const uint32_t*>data[1], data, count, operation)
    else:
        _on_truths(<const uint64_t*>data[1], data, count, operation)


cdef Kernel logic(int code) noexcept nogil:
    return <Kernel>NULL if is_float(code) else _on_any_width


cdef Kernel bitwise(int code) noexcept nogil:
    return <Kernel>NULL if is_float(code) else _on_bits
