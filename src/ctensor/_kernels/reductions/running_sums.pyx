"""The loops of `cumsum` and `cumprod`."""

from libc.stdint cimport int64_t

from ctensor._kernels.loops cimport find_loop
from ctensor._kernels.reductions.reducer cimport MOST_LANES, Lanes, wide_t
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, FLOAT64, INT64

ctypedef fused total_t:
    int64_t
    double


cdef inline total_t _join(total_t total, total_t value, bint multiply) noexcept nogil:
    return total * value if multiply else total + value


cdef inline void _cumulate_lane(
    wide_t* target, const wide_t* source, int64_t length, int64_t step, total_t total, bint multiply
) noexcept nogil:
    cdef total_t first, second
    while length >= 2:  # in pairs, so that a load need not wait behind the last store
        first, second = <total_t>source[0], <total_t>source[step]
        first = _join(total, first, multiply)
        total = _join(first, second, multiply)
        target[0], target[step] = <wide_t>first, <wide_t>total
        source, target, length = source + 2 * step, target + 2 * step, length - 2
    if length:
        target[0] = <wide_t>_join(total, <total_t>source[0], multiply)


cdef inline void _cumulate(wide_t* target, Lanes lanes, total_t start, bint multiply) noexcept nogil:
    cdef const wide_t* source = <const wide_t*>lanes.source
    cdef total_t totals[MOST_LANES]
    cdef int64_t lane, length = lanes.length, first, _row
    if lanes.step == 1:
        for lane in range(lanes.count):
            first = lane * length
            if lanes.offsets != NULL:
                first, length = lanes.offsets[lane], lanes.offsets[lane + 1] - lanes.offsets[lane]
            _cumulate_lane[wide_t, total_t](target + first, source + first, length, 1, start, multiply)
        return
    if lanes.count < 4:  # a total in memory would delay each row
        for lane in range(lanes.count):
            _cumulate_lane[wide_t, total_t](target + lane, source + lane, length, lanes.step, start, multiply)
        return
    for lane in range(lanes.count):
        totals[lane] = start
    for _row in range(length):
        for lane in range(lanes.count):
            totals[lane] = _join[total_t](totals[lane], <total_t>source[lane], multiply)
            target[lane] = <wide_t>totals[lane]
        source, target = source + lanes.step, target + lanes.step


cdef void _run(wide_t* target, Lanes lanes, bint multiply) noexcept nogil:
    """Floats of either width run in a double."""
    if wide_t is int64_t:
        _cumulate[wide_t, int64_t](target, lanes, multiply, multiply)
    else:
        _cumulate[wide_t, double](target, lanes, multiply, multiply)


ctypedef void (*Run)(void* target, Lanes lanes, bint multiply) noexcept nogil

cdef void* LOOPS[CODE_COUNT]
LOOPS[INT64], LOOPS[FLOAT32], LOOPS[FLOAT64] = <void*>_run[int64_t], <void*>_run[float], <void*>_run[double]


cdef void _add(Lanes lanes) noexcept nogil:
    (<Run>LOOPS[lanes.code])(lanes.target, lanes, False)


cdef void _multiply(Lanes lanes) noexcept nogil:
    (<Run>LOOPS[lanes.code])(lanes.target, lanes, True)


cdef LanesLoop cumsum_loop(int code) except NULL:
    find_loop(LOOPS, code, "cumsum")
    return _add


cdef LanesLoop cumprod_loop(int code) except NULL:
    find_loop(LOOPS, code, "cumprod")
    return _multiply
