"""The loops of `cumsum`."""

from libc.stdint cimport int64_t

from ctensor._kernels.loops cimport find_loop
from ctensor._kernels.reductions.reducer cimport MOST_LANES, Lanes, wide_t
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, FLOAT64, INT64

ctypedef fused total_t:
    int64_t
    double


cdef inline void _cumulate_lane(
    wide_t* target, const wide_t* source, int64_t length, int64_t step, total_t total
) noexcept nogil:
    cdef total_t first, second
    while length >= 2:  # in pairs, so that a load need not wait behind the last store
        first, second = <total_t>source[0], <total_t>source[step]
        first += total
        total = first + second
        target[0], target[step] = <wide_t>first, <wide_t>total
        source, target, length = source + 2 * step, target + 2 * step, length - 2
    if length:
        target[0] = <wide_t>(total + <total_t>source[0])


cdef void _cumulate(wide_t* target, Lanes lanes, total_t start) noexcept nogil:
    cdef const wide_t* source = <const wide_t*>lanes.source
    cdef total_t totals[MOST_LANES]
    cdef int64_t lane, length = lanes.length, _row
    if lanes.step == 1:
        for lane in range(lanes.count):
            _cumulate_lane[wide_t, total_t](target + lane * length, source + lane * length, length, 1, start)
        return
    if lanes.count < 4:  # a total in memory would delay each row
        for lane in range(lanes.count):
            _cumulate_lane[wide_t, total_t](target + lane, source + lane, length, lanes.step, start)
        return
    for lane in range(lanes.count):
        totals[lane] = start
    for _row in range(length):
        for lane in range(lanes.count):
            totals[lane] += <total_t>source[lane]
            target[lane] = <wide_t>totals[lane]
        source, target = source + lanes.step, target + lanes.step


cdef void _add_integers(Lanes lanes) noexcept nogil:
    _cumulate[int64_t, int64_t](<int64_t*>lanes.target, lanes, 0)


cdef void _add_floats(Lanes lanes) noexcept nogil:
    _cumulate[float, double](<float*>lanes.target, lanes, 0)


cdef void _add_doubles(Lanes lanes) noexcept nogil:
    _cumulate[double, double](<double*>lanes.target, lanes, 0)


cdef void* SUMS[CODE_COUNT]
SUMS[INT64], SUMS[FLOAT32], SUMS[FLOAT64] = <void*>_add_integers, <void*>_add_floats, <void*>_add_doubles


cdef LanesLoop cumsum_loop(int code) except NULL:
    return <LanesLoop>find_loop(SUMS, code, "cumsum")
