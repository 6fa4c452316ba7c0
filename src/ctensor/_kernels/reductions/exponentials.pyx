"""logsumexp, softmax and log_softmax. Each subtracts a lane's peak first, so no exponential overflows."""

from libc.float cimport DBL_MAX, FLT_MAX
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from ctensor._kernels.elementwise.formula cimport log
from ctensor._kernels.loops cimport find_loop, refuse_dtype
from ctensor._kernels.reductions.reducer cimport (
    MOST_LANES, Lanes, Merge, State, Tile, TileLoop, fold, further, real_extreme,
)
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, FLOAT64, real_t


cdef extern from "ctensor/_kernels/reductions/exponential.h" nogil:
    float ct_exp_float(float x)
    double ct_exp_double(double x)

cdef enum:
    BLOCK = 1024  # exponentials of a lane that are added in their own precision
    VECTOR = 8
    FEW_LANES = 64
    WIDE_ROW = 256
    GROUP = 2048  # elements of short lanes that are worked on together
    STROKE = 64


cdef inline real_t _exp(real_t x) noexcept nogil:
    if real_t is float:
        return ct_exp_float(x)
    else:
        return ct_exp_double(x)


cdef inline real_t _finite_below(real_t peak) noexcept nogil:
    """Elements of -inf alone then add up to 0, and not to NaN."""
    return further[real_t](<real_t>(-FLT_MAX if real_t is float else -DBL_MAX), peak, True)


cdef double _sum_exponentials(real_t* kept, const real_t* run, int64_t length, real_t peak) noexcept nogil:
    """The exponentials are stored in `kept`, unless it is NULL."""
    cdef real_t block[BLOCK]
    cdef real_t last[VECTOR]
    cdef real_t* target
    cdef int64_t done = 0, count, rest, i
    cdef double total = 0
    while done < length:
        count, target = min(<int64_t>BLOCK, length - done), &block[0] if kept == NULL else kept + done
        rest = count % VECTOR if count > VECTOR else 0  # is taken as one more vector, which overlaps
        if rest:
            for i in range(VECTOR):
                last[i] = _exp[real_t](run[done + count - VECTOR + i] - peak)
        for i in range(count - rest):
            target[i] = _exp[real_t](run[done + i] - peak)
        if rest:
            memcpy(target + count - VECTOR, last, sizeof(last))
        total += fold(target, count, False)
        done += count
    return total


cdef void _raise_peaks(real_t* peaks, const real_t* row, Tile tile) noexcept nogil:
    cdef int64_t lane, _row
    for _row in range(tile.length):
        for lane in range(tile.lanes):
            peaks[lane] = further[real_t](peaks[lane], row[lane], True)
        row += tile.step


cdef void _add_exponentials(
    double* totals, real_t* kept, const real_t* rows, real_t* peaks, Tile tile
) noexcept nogil:
    """`_sum_exponentials` for adjacent lanes."""
    cdef real_t block[MOST_LANES]
    cdef int64_t lane, row
    for row in range(tile.length):
        for lane in range(tile.lanes):
            block[lane] = _exp[real_t](rows[row * tile.step + lane] - peaks[lane])
        for lane in range(tile.lanes):
            totals[lane] += block[lane]
        for lane in range(tile.lanes if kept != NULL else 0):
            kept[row * tile.step + lane] = block[lane]


# The state of logsumexp is the sum of the exponentials, with the peak that they are relative to as its extra.
cdef inline void _join(double* total, real_t* peak, double other_total, real_t other_peak) noexcept nogil:
    cdef real_t top = further[real_t](peak[0], other_peak, True)
    total[0] *= ct_exp_double(<double>peak[0] - top)
    total[0] += other_total * ct_exp_double(<double>other_peak - top)
    peak[0] = top


cdef void _logsumexp_along(const real_t* run, State state, Tile tile) noexcept nogil:
    cdef double* totals = <double*>state.values
    cdef real_t* peaks = <real_t*>state.extras
    cdef int64_t lane
    cdef real_t peak
    cdef double total
    for lane in range(tile.lanes):
        peak = _finite_below[real_t](<real_t>real_extreme(run, tile.length, True))
        total = _sum_exponentials[real_t](NULL, run, tile.length, peak)
        if tile.seen:
            _join[real_t](totals + lane, peaks + lane, total, peak)
        else:
            totals[lane], peaks[lane] = total, peak
        run += tile.step


cdef void _logsumexp_across(const real_t* rows, State state, Tile tile) noexcept nogil:
    cdef double* totals = <double*>state.values
    cdef real_t* peaks = <real_t*>state.extras
    cdef real_t raised[MOST_LANES]
    cdef int64_t lane
    for lane in range(tile.lanes):
        raised[lane] = peaks[lane] if tile.seen else _finite_below[real_t](rows[lane])
    _raise_peaks(raised, rows, tile)
    for lane in range(tile.lanes):
        totals[lane] = totals[lane] * ct_exp_double(<double>peaks[lane] - raised[lane]) if tile.seen else 0
        peaks[lane] = raised[lane]
    _add_exponentials[real_t](totals, NULL, rows, peaks, tile)


cdef void _merge(double* totals, real_t* peaks, State later, Tile tile) noexcept nogil:
    cdef int64_t lane
    for lane in range(tile.lanes):
        _join[real_t](
            totals + lane, peaks + lane, (<double*>later.values)[lane], (<real_t*>later.extras)[lane]
        )


cdef inline void _finish(double* totals, const real_t* peaks, int64_t lanes) noexcept nogil:
    cdef int64_t lane
    for lane in range(lanes):
        totals[lane] = peaks[lane] + log(1 if peaks[lane] == INFINITY else totals[lane])


cdef void _finish_float(State state, int64_t lanes, double divisor) noexcept nogil:
    _finish(<double*>state.values, <const float*>state.extras, lanes)


cdef void _finish_double(State state, int64_t lanes, double divisor) noexcept nogil:
    _finish(<double*>state.values, <const double*>state.extras, lanes)


cdef Reducer logsumexp_reducer(int code) except *:
    if code == FLOAT32:
        return Reducer(
            <TileLoop>_logsumexp_along[float], <TileLoop>_logsumexp_across[float], <Merge>_merge[float],
            _finish_float, NULL, 1, code, FLOAT64, code, 16,
        )
    if code == FLOAT64:
        return Reducer(
            <TileLoop>_logsumexp_along[double], <TileLoop>_logsumexp_across[double], <Merge>_merge[double],
            _finish_double, NULL, 1, code, FLOAT64, code, 48,
        )
    refuse_dtype(code, "logsumexp")


cdef void _softmax_along(real_t* target, const real_t* source, Lanes lanes, bint logarithm) noexcept nogil:
    cdef int64_t _lane, i
    cdef real_t peak, norm
    for _lane in range(lanes.count):
        peak = <real_t>real_extreme(source, lanes.length, True)
        if logarithm:
            norm = <real_t>log(_sum_exponentials[real_t](NULL, source, lanes.length, peak))
            for i in range(lanes.length):
                target[i] = source[i] - peak - norm
        else:
            norm = <real_t>(1 / _sum_exponentials[real_t](target, source, lanes.length, peak))
            for i in range(lanes.length):
                target[i] *= norm
        source, target = source + lanes.length, target + lanes.length


cdef inline void _spread(
    real_t* tile, const real_t* numbers, const int64_t* offsets, int64_t count
) noexcept nogil:
    """Each lane's number over its elements, in whole strokes: the next lane covers the excess."""
    cdef int64_t lane, place, i
    for lane in range(count):
        place = offsets[lane] - offsets[0]
        while True:
            for i in range(STROKE):
                tile[place + i] = numbers[lane]
            place += STROKE
            if place >= offsets[lane + 1] - offsets[0]:
                break


cdef void _softmax_group(
    real_t* target, const real_t* source, const int64_t* offsets, int64_t count, bint logarithm
) noexcept nogil:
    """Short lanes take each step together: one lane's steps would wait for each other."""
    cdef real_t exponentials[GROUP]
    cdef real_t spread[GROUP + STROKE]
    cdef real_t numbers[FEW_LANES]
    cdef int64_t first = offsets[0], total = offsets[count] - first, lane, length, i
    for lane in range(count):
        length = offsets[lane + 1] - offsets[lane]
        numbers[lane] = <real_t>real_extreme(source + offsets[lane], length, True) if length else 0
    _spread(spread, numbers, offsets, count)
    source, target = source + first, target + first
    for i in range(total):
        exponentials[i] = _exp[real_t](source[i] - spread[i])
    for i in range(total if logarithm else 0):
        target[i] = source[i] - spread[i]
    for lane in range(count):
        length = offsets[lane + 1] - offsets[lane]
        numbers[lane] = <real_t>fold(exponentials + (offsets[lane] - first), length, False)
    for lane in range(count):
        numbers[lane] = <real_t>log(numbers[lane]) if logarithm else <real_t>1 / numbers[lane]
    _spread(spread, numbers, offsets, count)
    for i in range(total):
        target[i] = target[i] - spread[i] if logarithm else exponentials[i] * spread[i]


cdef void _softmax_uneven(real_t* target, Lanes lanes, bint logarithm) noexcept nogil:
    cdef const real_t* source = <const real_t*>lanes.source
    cdef const int64_t* offsets = lanes.offsets
    cdef int64_t left = lanes.count, count
    while left:
        count = 0
        while count < min(left, <int64_t>FEW_LANES) and offsets[count + 1] <= min(
            offsets[count] + WIDE_ROW, offsets[0] + GROUP
        ):
            count += 1
        if count:
            _softmax_group(target, source, offsets, count, logarithm)
        else:
            count = lanes.count = 1
            lanes.length = offsets[1] - offsets[0]
            _softmax_along(target + offsets[0], source + offsets[0], lanes, logarithm)
        offsets, left = offsets + count, left - count


cdef void _softmax_in_groups(
    real_t* target, const real_t* source, Lanes lanes, bint logarithm
) noexcept nogil:
    cdef int64_t offsets[FEW_LANES + 1]
    cdef int64_t left = lanes.count, count = min(left, GROUP // lanes.length, <int64_t>FEW_LANES), lane
    for lane in range(count + 1):
        offsets[lane] = lane * lanes.length
    while left:
        count = min(count, left)
        _softmax_group(target, source, offsets, count, logarithm)
        source, target, left = source + offsets[count], target + offsets[count], left - count


cdef void _normalise(
    real_t* target, const real_t* source, real_t* peaks, real_t* norms, Tile tile, bint logarithm
) noexcept nogil:
    cdef int64_t lane, _row
    for _row in range(tile.length):
        for lane in range(tile.lanes):
            if logarithm:
                target[lane] = source[lane] - peaks[lane] - norms[lane]
            else:
                target[lane] *= norms[lane]
        source, target = source + tile.step, target + tile.step


cdef void _softmax_across(real_t* target, const real_t* source, Lanes lanes, bint logarithm) noexcept nogil:
    """Narrow rows that follow each other are taken as fewer, wider ones, of which the last is cut short."""
    cdef double totals[MOST_LANES]
    cdef real_t peaks[MOST_LANES]
    cdef real_t norms[MOST_LANES]
    cdef int64_t count = lanes.count, ways = 1, lane
    if count == lanes.step and count < FEW_LANES:
        ways = max(min(WIDE_ROW // count, lanes.length // 4) // VECTOR * VECTOR, 1)
    cdef Tile wide = Tile(ways * lanes.step, ways * count, lanes.length // ways, 0)
    cdef Tile last = Tile(0, lanes.length % ways * count, 1, 0)
    cdef int64_t end = wide.step * wide.length
    for lane in range(wide.lanes):
        peaks[lane], totals[lane] = source[lane], 0
    _raise_peaks(peaks, source, wide)
    _raise_peaks(peaks, source + end, last)
    _raise_peaks(peaks, peaks + count, Tile(count, count, ways - 1, 0))
    for lane in range(count, wide.lanes):
        peaks[lane] = peaks[lane - count]
    _add_exponentials[real_t](totals, <real_t*>NULL if logarithm else target, source, peaks, wide)
    _add_exponentials[real_t](totals, <real_t*>NULL if logarithm else target + end, source + end, peaks, last)
    for lane in range(wide.lanes - 1, count - 1, -1):
        totals[lane - count] += totals[lane]
    if logarithm:
        for lane in range(count):
            norms[lane] = <real_t>log(totals[lane])
    else:
        for lane in range(count):
            norms[lane] = <real_t>1 / <real_t>totals[lane]
    for lane in range(count, wide.lanes):
        norms[lane] = norms[lane - count]
    _normalise(target, source, peaks, norms, wide, logarithm)
    _normalise(target + end, source + end, peaks, norms, last, logarithm)


cdef void _softmax(real_t* target, Lanes lanes, bint logarithm) noexcept nogil:
    if lanes.offsets != NULL:
        _softmax_uneven(target, lanes, logarithm)
    elif lanes.step == 1 and 0 < lanes.length <= WIDE_ROW:
        _softmax_in_groups(target, <const real_t*>lanes.source, lanes, logarithm)
    elif lanes.step == 1:
        _softmax_along(target, <const real_t*>lanes.source, lanes, logarithm)
    else:
        _softmax_across(target, <const real_t*>lanes.source, lanes, logarithm)


ctypedef void (*Softmax)(void* target, Lanes lanes, bint logarithm) noexcept nogil

cdef void* LOOPS[CODE_COUNT]
LOOPS[FLOAT32], LOOPS[FLOAT64] = <void*>_softmax[float], <void*>_softmax[double]


cdef void _plain(Lanes lanes) noexcept nogil:
    (<Softmax>LOOPS[lanes.code])(lanes.target, lanes, False)


cdef void _logarithmic(Lanes lanes) noexcept nogil:
    (<Softmax>LOOPS[lanes.code])(lanes.target, lanes, True)


cdef LanesLoop softmax_loop(int code) except NULL:
    find_loop(LOOPS, code, "softmax")
    return _plain


cdef LanesLoop log_softmax_loop(int code) except NULL:
    find_loop(LOOPS, code, "softmax")
    return _logarithmic
