"""Sums and means.

Floats are added in short blocks, whose sums go into a double: for float64, with its rounding error beside it.
A plain sum, of integers or of one block, stays in the type of its terms.
"""

from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint16_t

from ctensor._kernels.loops cimport refuse_dtype
from ctensor._kernels.reductions.reducer cimport (
    MOST_LANES, STREAMS, Merge, State, Tile, TileLoop, fold_runs, wide_t,
)
from ctensor._runtime.elements cimport (
    BFLOAT16, BOOL, FLOAT16, FLOAT32, FLOAT64, INT64, UINT8, bfloat_t, half_t, is_float, real_t,
)


cdef extern from "ctensor/_kernels/reductions/short_sums.h" nogil:
    int64_t ct_sum_bytes(const uint8_t* run, int64_t count, bint counts)
    float ct_sum_short_floats(const uint16_t* run, int64_t count, bint is_half)
    void ct_add_short_rows(
        float* totals, const uint16_t* row, int64_t step, int64_t lanes, int rows, bint is_half
    )

cdef enum:
    BLOCK = 1024  # elements of a lane that are added in their own precision
    ROW_BLOCK = 64  # the same, in a loop across
    BYTE_BLOCK = 256  # rows of bytes whose sum fits 16 bits
    STREAMED_BLOCKS = 16  # a lane with so many is read at several places at once

# Bytes are bools, which are counted.
ctypedef fused term_t:
    uint8_t
    int64_t
    float
    double

ctypedef fused short_float_t:
    half_t
    bfloat_t


cdef inline void _add(State state, int64_t lane, term_t term, bint first) noexcept nogil:
    cdef double* totals = <double*>state.values
    cdef double before, taken
    if term_t is double:
        if first:
            totals[lane], (<double*>state.extras)[lane] = term, 0
        else:
            before = totals[lane]
            totals[lane] = before + term
            taken = totals[lane] - before
            (<double*>state.extras)[lane] += (before - (totals[lane] - taken)) + (term - taken)
    elif term_t is float:
        totals[lane] = term if first else totals[lane] + term
    else:
        (<int64_t*>state.values)[lane] = term if first else (<int64_t*>state.values)[lane] + term


cdef inline term_t _term(term_t element) noexcept nogil:
    if term_t is uint8_t:
        return element != 0
    else:
        return element


cdef inline void _bytes_along(const uint8_t* run, State state, Tile tile, bint counts) noexcept nogil:
    cdef int64_t lane
    for lane in range(tile.lanes):
        _add[int64_t](state, lane, ct_sum_bytes(run + lane * tile.step, tile.length, counts), tile.seen == 0)


cdef void _count_along(const uint8_t* data, State state, Tile tile) noexcept nogil:
    _bytes_along(data, state, tile, True)


cdef void _sum_bytes_along(const uint8_t* data, State state, Tile tile) noexcept nogil:
    _bytes_along(data, state, tile, False)


cdef void _sum_bytes_across(const uint8_t* row, State state, Tile tile) noexcept nogil:
    cdef uint16_t totals[MOST_LANES]
    cdef int64_t lane, done = 0, rows, step = tile.step
    while done < tile.length:
        rows = min(<int64_t>BYTE_BLOCK, tile.length - done)
        for lane in range(tile.lanes):
            totals[lane] = row[lane] if rows % 2 else 0
        row += rows % 2 * step
        while rows >= 2:
            for lane in range(tile.lanes):
                totals[lane] += row[lane] + row[lane + step]
            row, rows = row + 2 * step, rows - 2
        for lane in range(tile.lanes):
            _add[int64_t](state, lane, totals[lane], tile.seen + done == 0)
        done += BYTE_BLOCK


cdef inline void _sum_lanes(
    const wide_t* data, State state, Tile tile, int64_t first, int64_t spacing, int streams, bint plain
) noexcept nogil:
    """Add up `streams` lanes at once, which are `spacing` lanes apart."""
    cdef wide_t totals[STREAMS]
    cdef wide_t* sums = <wide_t*>state.values
    cdef int64_t done = 0, count, lane
    cdef int i
    while done < tile.length:
        count = tile.length if plain else min(<int64_t>BLOCK, tile.length - done)
        fold_runs(data + first * tile.step + done, count, spacing * tile.step, streams, False, totals)
        for i in range(streams):
            lane = first + i * spacing
            if plain:
                sums[lane] = sums[lane] + totals[i] if tile.seen else totals[i]
            else:
                _add[wide_t](state, lane, totals[i], tile.seen + done == 0)
        done += count


cdef inline void _sum_each_lane(const wide_t* data, State state, Tile tile, bint plain) noexcept nogil:
    cdef int64_t spacing = tile.lanes // STREAMS, lane
    for lane in range(spacing):
        _sum_lanes(data, state, tile, lane, spacing, STREAMS, plain)
    for lane in range(spacing * STREAMS, tile.lanes):
        _sum_lanes(data, state, tile, lane, 0, 1, plain)


cdef void _sum_along(const wide_t* data, State state, Tile tile) noexcept nogil:
    """A long lane is read in parts at once. Of shorter ones, and of what the parts leave, several are."""
    cdef wide_t totals[STREAMS]
    cdef int64_t part = 0, lane, block
    if tile.length >= STREAMED_BLOCKS * BLOCK:
        part = tile.length // (STREAMS * BLOCK) * BLOCK
        for lane in range(tile.lanes):
            for block in range(part // BLOCK):
                fold_runs(data + lane * tile.step + block * BLOCK, BLOCK, part, STREAMS, False, totals)
                totals[0] = (totals[0] + totals[1]) + (totals[2] + totals[3])
                _add[wide_t](state, lane, totals[0], tile.seen + block == 0)
        tile.seen, tile.length = tile.seen + STREAMS * part, tile.length - STREAMS * part
    _sum_each_lane(data + STREAMS * part, state, tile, wide_t is int64_t)


cdef void _plain_sum_along(const real_t* data, State state, Tile tile) noexcept nogil:
    _sum_each_lane(data, state, tile, True)


cdef inline term_t _sum_of_pair(const term_t* first, int64_t step) noexcept nogil:
    return _term[term_t](first[0]) + _term[term_t](first[step])


cdef inline void _add_rows(term_t* totals, const term_t* row, Tile tile, int rows, bint first) noexcept nogil:
    """One to four rows, or eight. Each constant count gets a loop of its own."""
    cdef int64_t lane, step = tile.step
    cdef term_t total
    for lane in range(tile.lanes):
        total = _term[term_t](row[lane])
        if rows > 1:
            total += _term[term_t](row[lane + step])
        if rows == 3:
            total += _term[term_t](row[lane + 2 * step])
        elif rows >= 4:
            total += _sum_of_pair(row + lane + 2 * step, step)
        if rows == 8:
            total += _sum_of_pair(row + lane + 4 * step, step) + _sum_of_pair(row + lane + 6 * step, step)
        totals[lane] = total if first else totals[lane] + total


cdef void _plain_sum_across(const term_t* row, State state, Tile tile) noexcept nogil:
    """The state is of the terms' own type."""
    cdef term_t* totals = <term_t*>state.values
    cdef int64_t done = 0 if tile.seen else min(tile.length, 4)
    if done == 1:
        _add_rows(totals, row, tile, 1, True)
    elif done == 2:
        _add_rows(totals, row, tile, 2, True)
    elif done == 3:
        _add_rows(totals, row, tile, 3, True)
    elif done == 4:
        _add_rows(totals, row, tile, 4, True)
    while done + 8 <= tile.length:  # memory delivers many rows at once sooner
        _add_rows(totals, row + done * tile.step, tile, 8, False)
        done += 8
    if done + 4 <= tile.length:
        _add_rows(totals, row + done * tile.step, tile, 4, False)
        done += 4
    while done < tile.length:
        _add_rows(totals, row + done * tile.step, tile, 1, False)
        done += 1


cdef void _sum_across(const term_t* rows, State state, Tile tile) noexcept nogil:
    cdef term_t totals[MOST_LANES]
    cdef Tile block = Tile(tile.step, tile.lanes, 0, 0)
    cdef int64_t lane, done = 0
    while done < tile.length:
        block.length = min(<int64_t>ROW_BLOCK, tile.length - done)
        _plain_sum_across(rows + done * tile.step, State(&totals[0], NULL), block)
        for lane in range(tile.lanes):
            _add[term_t](state, lane, totals[lane], tile.seen + done == 0)
        done += ROW_BLOCK


cdef void _sum_shorts_along(const short_float_t* run, State state, Tile tile) noexcept nogil:
    cdef int64_t lane, done, count
    cdef float total
    for lane in range(tile.lanes):
        done = 0
        while done < tile.length:
            count = min(<int64_t>BLOCK, tile.length - done)
            total = ct_sum_short_floats(<const uint16_t*>run + done, count, short_float_t is half_t)
            _add[float](state, lane, total, tile.seen + done == 0)
            done += count
        run += tile.step


cdef void _sum_shorts_across(const short_float_t* data, State state, Tile tile) noexcept nogil:
    cdef float totals[MOST_LANES]
    cdef const uint16_t* row = <const uint16_t*>data
    cdef int64_t lane, done = 0, rows
    while done < tile.length:
        rows = min(<int64_t>ROW_BLOCK, tile.length - done)
        for lane in range(tile.lanes):
            totals[lane] = 0
        while rows >= 4:
            ct_add_short_rows(totals, row, tile.step, tile.lanes, 4, short_float_t is half_t)
            row, rows = row + 4 * tile.step, rows - 4
        while rows > 0:
            ct_add_short_rows(totals, row, tile.step, tile.lanes, 1, short_float_t is half_t)
            row, rows = row + tile.step, rows - 1
        for lane in range(tile.lanes):
            _add[float](state, lane, totals[lane], tile.seen + done == 0)
        done += ROW_BLOCK


cdef void _merge_sums(wide_t* totals, void* extras, State later, Tile tile) noexcept nogil:
    cdef int64_t lane
    for lane in range(tile.lanes):
        totals[lane] += (<const wide_t*>later.values)[lane]


cdef void _merge_with_errors(void* totals, void* errors, State later, Tile tile) noexcept nogil:
    cdef int64_t lane
    for lane in range(tile.lanes):
        _add[double](State(totals, errors), lane, (<const double*>later.values)[lane], False)
        (<double*>errors)[lane] += (<const double*>later.extras)[lane]


cdef void _divide(State state, int64_t lanes, double divisor) noexcept nogil:
    cdef int64_t lane
    for lane in range(lanes if divisor != 1 else 0):
        (<double*>state.values)[lane] /= divisor


cdef void _divide_floats(State state, int64_t lanes, double divisor) noexcept nogil:
    cdef int64_t lane
    for lane in range(lanes if divisor != 1 else 0):
        (<float*>state.values)[lane] /= <float>divisor


cdef void _correct_and_divide(State state, int64_t lanes, double divisor) noexcept nogil:
    cdef int64_t lane
    cdef double error
    for lane in range(lanes):
        error = (<const double*>state.extras)[lane]
        (<double*>state.values)[lane] += error if isfinite(error) else 0
    _divide(state, lanes, divisor)


cdef Reducer sum_reducer(int code, int64_t length, double divisor) except *:
    """For lanes of `length` elements of BOOL, UINT8, INT64 or any float. Only floats are divided."""
    cdef Reducer reducer = Reducer(
        NULL, NULL, <Merge>_merge_sums[double], _divide, NULL, divisor, code, FLOAT64, FLOAT64, 0
    )
    if not is_float(code):
        reducer.merge, reducer.finish, reducer.values_code = <Merge>_merge_sums[int64_t], NULL, INT64
    if code == BOOL:
        reducer.along, reducer.across = <TileLoop>_count_along, <TileLoop>_sum_across[uint8_t]
    elif code == UINT8:
        reducer.along, reducer.across = <TileLoop>_sum_bytes_along, <TileLoop>_sum_bytes_across
    elif code == INT64:
        reducer.along, reducer.across = <TileLoop>_sum_along[int64_t], <TileLoop>_plain_sum_across[int64_t]
    elif code == FLOAT32 and length <= ROW_BLOCK:
        reducer.along, reducer.across = <TileLoop>_plain_sum_along[float], <TileLoop>_plain_sum_across[float]
        reducer.merge, reducer.finish, reducer.values_code = <Merge>_merge_sums[float], _divide_floats, code
    elif code == FLOAT64 and length <= ROW_BLOCK:
        reducer.along = <TileLoop>_plain_sum_along[double]
        reducer.across = <TileLoop>_plain_sum_across[double]
    elif code == FLOAT64:
        reducer.along, reducer.across = <TileLoop>_sum_along[double], <TileLoop>_sum_across[double]
        reducer.merge, reducer.finish = _merge_with_errors, _correct_and_divide
    elif code == FLOAT16:
        reducer.along = <TileLoop>_sum_shorts_along[half_t]
        reducer.across = <TileLoop>_sum_shorts_across[half_t]
    elif code == BFLOAT16:
        reducer.along = <TileLoop>_sum_shorts_along[bfloat_t]
        reducer.across = <TileLoop>_sum_shorts_across[bfloat_t]
    elif code == FLOAT32:
        reducer.along, reducer.across = <TileLoop>_sum_along[float], <TileLoop>_sum_across[float]
    else:
        refuse_dtype(code, "a sum")
    return reducer
