"""Finds the elements that lie outside the range of an integer dtype."""

from libc.math cimport ldexp, nextafter
from libc.stdint cimport INT64_MAX, int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.loops cimport find_loop
from ctensor._runtime.elements cimport (
    BFLOAT16, BOOL, CODE_COUNT, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32,
    UINT64, is_float, is_integer, is_signed, itemsize, real_t,
)

cdef enum:
    STAGE = 1024  # elements that are checked, and then cast while they are still in the cache

ctypedef fused whole_t:
    uint8_t
    int8_t
    int16_t
    int32_t
    int64_t
    uint16_t
    uint32_t
    uint64_t

ctypedef int64_t (*Search)(const char* source, int64_t count, int code, int target) noexcept nogil


cdef inline int _value_bits(int code) noexcept nogil:
    return 8 * itemsize(code) - is_signed(code)


cdef bint can_misfit(int target_code, int source_code) noexcept nogil:
    """Whether the first is an integer dtype that does not hold every value of the second."""
    if not is_integer(target_code) or source_code == BOOL:
        return False
    if is_float(source_code) or is_signed(source_code) > is_signed(target_code):
        return True
    return _value_bits(source_code) > _value_bits(target_code)


cdef int64_t _first_whole(const whole_t* source, int64_t count, int code, int target) noexcept nogil:
    """Once the lowest value is taken away, a number fits if none of its high bits is set."""
    cdef bint both_signed = is_signed(code) and is_signed(target)
    cdef int bits = min(_value_bits(code), _value_bits(target))
    cdef whole_t bias = <whole_t>(<uint64_t>both_signed << bits), seen = 0
    cdef whole_t high_bits = <whole_t>(~<uint64_t>0 << bits << both_signed)
    cdef int64_t i
    for i in range(count):
        seen |= <whole_t>(source[i] + bias)
    for i in range(count if seen & high_bits else 0):
        if <whole_t>(source[i] + bias) & high_bits:
            return i
    return count


cdef int64_t _first_real(const real_t* source, int64_t count, int code, int target) noexcept nogil:
    """A fraction is cut off before it is judged. NaN never fits."""
    cdef double above = ldexp(1, _value_bits(target))
    cdef double below = min(-above - 1, nextafter(-above, -2 * above)) if is_signed(target) else -1
    cdef int64_t i, fitting = 0
    for i in range(count):
        fitting += (source[i] > below) & (source[i] < above)
    for i in range(count if fitting < count else 0):
        if not below < source[i] < above:
            return i
    return count


cdef int64_t _first_short_float(const char* source, int64_t count, int code, int target) noexcept nogil:
    cdef float widened[STAGE]
    convert(<char*>widened, FLOAT32, source, code, count)
    return _first_real(<const float*>widened, count, FLOAT32, target)


cdef void* LOOPS[CODE_COUNT]
LOOPS[UINT8] = <void*>_first_whole[uint8_t]
LOOPS[INT8] = <void*>_first_whole[int8_t]
LOOPS[INT16] = <void*>_first_whole[int16_t]
LOOPS[INT32] = <void*>_first_whole[int32_t]
LOOPS[INT64] = <void*>_first_whole[int64_t]
LOOPS[UINT16] = <void*>_first_whole[uint16_t]
LOOPS[UINT32] = <void*>_first_whole[uint32_t]
LOOPS[UINT64] = <void*>_first_whole[uint64_t]
LOOPS[FLOAT32], LOOPS[FLOAT64] = <void*>_first_real[float], <void*>_first_real[double]
LOOPS[FLOAT16] = LOOPS[BFLOAT16] = <void*>_first_short_float
for _code in range(BOOL + 1, CODE_COUNT):  # as for casts, a gap fails the import
    find_loop(LOOPS, _code, "the check of a range")


cdef inline bint _narrow_ids(int32_t* target, const int64_t* source, int64_t count) noexcept nogil:
    """Whether all fit. Rows of ids are too short for a second pass to pay."""
    cdef uint64_t seen = 0
    cdef int64_t i
    for i in range(count):
        target[i] = <int32_t>source[i]
        seen |= <uint64_t>source[i] + (<uint64_t>1 << 31)
    return seen >> 32 == 0


cdef int64_t first_misfit(int target_code, const char* source, int source_code, int64_t count) noexcept nogil:
    """The position of the first of `count` adjacent elements that the target cannot hold, or `count`."""
    return convert_checked(NULL, target_code, source, source_code, count)


cdef int64_t convert_checked(
    char* target, int target_code, const char* source, int source_code, int64_t count
) noexcept nogil:
    """As `convert`, but gives the position of the first misfit, or `count`. It may write past a misfit."""
    if target != NULL and target_code == INT32 and source_code == INT64:
        if _narrow_ids(<int32_t*>target, <const int64_t*>source, count):
            return count
    cdef bint checks = can_misfit(target_code, source_code)
    cdef int64_t done = 0, length, fitting, stage = STAGE if checks else INT64_MAX
    cdef const char* part
    while done < count:
        length, part = min(count - done, stage), source + done * itemsize(source_code)
        fitting = (<Search>LOOPS[source_code])(part, length, source_code, target_code) if checks else length
        if fitting < length:
            return done + fitting
        if target != NULL:
            convert(target + done * itemsize(target_code), target_code, part, source_code, length)
        done += length
    return count
