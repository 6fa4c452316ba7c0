"""The loops of `cumsum`."""

from libc.stdint cimport int64_t

from ctensor._kernels.reductions.reducer cimport MOST_LANES, wide_t
from ctensor._runtime.elements cimport FLOAT64, INT64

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


cdef void _cumulate(wide_t* target, const wide_t* source, Lanes lanes, total_t* totals) noexcept nogil:
    cdef int64_t lane, length = lanes.length, _row
    if lanes.step == 1:
        for lane in range(lanes.count):
            _cumulate_lane[wide_t, total_t](target + lane * length, source + lane * length, length, 1, 0)
        return
    if lanes.count < 4:  # a total in memory would delay each row
        for lane in range(lanes.count):
            _cumulate_lane[wide_t, total_t](target + lane, source + lane, length, lanes.step, 0)
        return
    for lane in range(lanes.count):
        totals[lane] = 0
    for _row in range(length):
        for lane in range(lanes.count):
            totals[lane] += <total_t>source[lane]
            target[lane] = <wide_t>totals[lane]
        source, target = source + lanes.step, target + lanes.step


cdef void cumulate_lanes(Lanes lanes) noexcept nogil:
    """Running sums of INT64, FLOAT32 or FLOAT64."""
    cdef double totals[MOST_LANES]
    if lanes.code == INT64:
        _cumulate(<int64_t*>lanes.target, <const int64_t*>lanes.source, lanes, <int64_t*>totals)
    elif lanes.code == FLOAT64:
        _cumulate(<double*>lanes.target, <const double*>lanes.source, lanes, <double*>totals)
    else:
        _cumulate(<float*>lanes.target, <const float*>lanes.source, lanes, <double*>totals)
