"""The highest and lowest elements, and where they are. The first NaN wins, else the first of equals."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint64_t

from ctensor._kernels.loops cimport refuse_dtype
from ctensor._kernels.reductions.reducer cimport (
    EQUAL, MOST_LANES, Merge, State, Tile, TileLoop, find, further, integer_extreme, is_nan, ordered_code,
    ordered_t, real_extreme,
)
from ctensor._runtime.elements cimport BOOL, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT64


cdef extern from "ctensor/_kernels/reductions/positions.h" nogil:
    bint ct_can_locate_extreme(int64_t count)
    int64_t ct_locate_extreme(const int64_t* run, int64_t count, bint highest)

cdef enum:
    BLOCK_BYTES = 1024  # only the block that holds the extreme is searched for its position
    LONG_LANE_BYTES = 32768  # for which larger blocks pay
    LANE_GROUP = 4
    MARKED_ROWS = 127  # every `ordered_t` can count so far


cdef inline ordered_t _extreme(const ordered_t* run, int64_t count, bint highest) noexcept nogil:
    cdef ordered_t best = run[0]
    cdef int64_t i
    if ordered_t is float or ordered_t is double:
        best = <ordered_t>real_extreme(run, count, highest)
    elif ordered_t is int16_t or ordered_t is int32_t or ordered_t is int64_t:
        best = <ordered_t>integer_extreme(run, count, highest)
    else:
        for i in range(count):
            best = further[ordered_t](best, run[i], highest)
    return best


cdef inline bint _beats(ordered_t value, ordered_t best, bint highest) noexcept nogil:
    return (not (value <= best if highest else value >= best)) & (not is_nan[ordered_t](best))


cdef inline void _along(const ordered_t* run, State state, Tile tile, bint highest) noexcept nogil:
    cdef ordered_t* bests = <ordered_t*>state.values
    cdef ordered_t best
    cdef int64_t lane
    for lane in range(tile.lanes):
        best = _extreme(run + lane * tile.step, tile.length, highest)
        bests[lane] = further[ordered_t](bests[lane], best, highest) if tile.seen else best


cdef inline ordered_t _further_of_pair(const ordered_t* first, int64_t step, bint highest) noexcept nogil:
    return further[ordered_t](first[0], first[step], highest)


cdef inline void _across(const ordered_t* row, State state, Tile tile, bint highest) noexcept nogil:
    """A last row without a partner is paired with itself."""
    cdef ordered_t* bests = <ordered_t*>state.values
    cdef int64_t lane, rows = tile.length, step, taken
    cdef ordered_t best
    while rows > 0:
        step, taken = tile.step * (rows > 1), min(rows, 2)
        if rows == tile.length and tile.seen == 0:
            for lane in range(tile.lanes):
                bests[lane] = _further_of_pair(row + lane, step, highest)
        elif rows >= 4:
            taken = 4
            for lane in range(tile.lanes):
                best = further[ordered_t](bests[lane], _further_of_pair(row + lane, step, highest), highest)
                bests[lane] = further[ordered_t](
                    best, _further_of_pair(row + 2 * step + lane, step, highest), highest
                )
        else:
            for lane in range(tile.lanes):
                best = _further_of_pair(row + lane, step, highest)
                bests[lane] = further[ordered_t](bests[lane], best, highest)
        row, rows = row + taken * tile.step, rows - taken


cdef inline int64_t _position(const ordered_t* run, int64_t count, ordered_t value) noexcept nogil:
    """In range even if another thread has just overwritten the value."""
    cdef int64_t position = 0
    if not is_nan[ordered_t](value):
        return find(run, count - 1, &value, EQUAL)
    while position < count - 1 and not is_nan[ordered_t](run[position]):
        position += 1
    return position


cdef inline void _locate_along(const ordered_t* runs, State state, Tile tile, bint highest) noexcept nogil:
    """The searches of a few lanes follow their scans, which their hard-to-predict exits would hold up."""
    cdef ordered_t* bests = <ordered_t*>state.values
    cdef ordered_t found[LANE_GROUP]
    cdef int64_t starts[LANE_GROUP]
    cdef const ordered_t* run
    cdef ordered_t value
    cdef int64_t block = BLOCK_BYTES // sizeof(ordered_t), first = 0, count, i, start
    if ordered_t is int64_t:
        if tile.seen == 0 and ct_can_locate_extreme(tile.length):
            for i in range(tile.lanes):
                start = ct_locate_extreme(runs + i * tile.step, tile.length, highest)
                bests[i], (<int64_t*>state.extras)[i] = runs[i * tile.step + start], start
            return
    if tile.length * sizeof(ordered_t) >= LONG_LANE_BYTES:
        block *= 4
    while first < tile.lanes:
        count = min(<int64_t>LANE_GROUP, tile.lanes - first)
        for i in range(count):
            run = runs + (first + i) * tile.step
            found[i], starts[i], start = run[0], 0, 0
            while start < tile.length:
                value = _extreme(run + start, min(block, tile.length - start), highest)
                starts[i] = max(starts[i], start * _beats[ordered_t](value, found[i], highest))
                found[i] = further[ordered_t](found[i], value, highest)
                start += block
        for i in range(count):
            if tile.seen == 0 or _beats[ordered_t](found[i], bests[first + i], highest):
                run, start = runs + (first + i) * tile.step, starts[i]
                start += _position[ordered_t](run + start, min(block, tile.length - start), found[i])
                bests[first + i], (<int64_t*>state.extras)[first + i] = run[start], tile.seen + start
        first += count


cdef inline void _locate_across(const ordered_t* rows, State state, Tile tile, bint highest) noexcept nogil:
    """Within a block, rows are marked in the elements' own type: 64-bit indices would take more vectors."""
    cdef ordered_t* bests = <ordered_t*>state.values
    cdef int64_t* indices = <int64_t*>state.extras
    cdef ordered_t marks[MOST_LANES]
    cdef const ordered_t* row
    cdef int64_t done = tile.seen == 0, lane, index
    cdef ordered_t best, value, mark
    cdef int number
    cdef bint beats
    for lane in range(0 if tile.seen else tile.lanes):
        bests[lane], indices[lane] = rows[lane], 0
    while done < tile.length:
        for lane in range(tile.lanes):
            marks[lane] = 0
        for number in range(min(<int64_t>MARKED_ROWS, tile.length - done)):
            row = rows + (done + number) * tile.step
            for lane in range(tile.lanes):
                value, best, mark = row[lane], bests[lane], marks[lane]
                beats = _beats[ordered_t](value, best, highest)
                bests[lane] = value if beats else best
                marks[lane] = <ordered_t>(number + 1) if beats else mark
        for lane in range(tile.lanes):
            index, number = indices[lane], <int>marks[lane]
            indices[lane] = tile.seen + done + number - 1 if number else index
        done += MARKED_ROWS


cdef inline void _merge(
    ordered_t* bests, int64_t* indices, State later, Tile tile, bint highest
) noexcept nogil:
    """The two may have seen alternate rows, so their indices decide between equals."""
    cdef int64_t lane, index
    cdef ordered_t value
    for lane in range(tile.lanes):
        value, index = (<ordered_t*>later.values)[lane], tile.seen + (<int64_t*>later.extras)[lane]
        if _beats[ordered_t](value, bests[lane], highest) or (
            index < indices[lane] and not _beats[ordered_t](bests[lane], value, highest)
        ):
            bests[lane], indices[lane] = value, index


cdef void _highest_along(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _along(data, state, tile, True)


cdef void _lowest_along(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _along(data, state, tile, False)


cdef void _highest_across(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _across(data, state, tile, True)


cdef void _lowest_across(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _across(data, state, tile, False)


cdef void _locate_highest_along(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _locate_along(data, state, tile, True)


cdef void _locate_lowest_along(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _locate_along(data, state, tile, False)


cdef void _locate_highest_across(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _locate_across(data, state, tile, True)


cdef void _locate_lowest_across(const ordered_t* data, State state, Tile tile) noexcept nogil:
    _locate_across(data, state, tile, False)


cdef void _merge_highest(ordered_t* bests, int64_t* indices, State later, Tile tile) noexcept nogil:
    _merge(bests, indices, later, tile, True)


cdef void _merge_lowest(ordered_t* bests, int64_t* indices, State later, Tile tile) noexcept nogil:
    _merge(bests, indices, later, tile, False)


cdef inline void _choose_loops(
    const ordered_t* _type, Reducer* reducer, bint highest, bint with_indices
) noexcept nogil:
    reducer.merge = <Merge>_merge_highest[ordered_t] if highest else <Merge>_merge_lowest[ordered_t]
    if with_indices and highest:
        reducer.along = <TileLoop>_locate_highest_along[ordered_t]
        reducer.across = <TileLoop>_locate_highest_across[ordered_t]
    elif with_indices:
        reducer.along = <TileLoop>_locate_lowest_along[ordered_t]
        reducer.across = <TileLoop>_locate_lowest_across[ordered_t]
    elif highest:
        reducer.along = <TileLoop>_highest_along[ordered_t]
        reducer.across = <TileLoop>_highest_across[ordered_t]
    else:
        reducer.along = <TileLoop>_lowest_along[ordered_t]
        reducer.across = <TileLoop>_lowest_across[ordered_t]


cdef Reducer extreme_reducer(int code, bint highest, bint with_indices) except *:
    """The indices are the extras."""
    code = ordered_code(code)
    cdef Reducer reducer = Reducer(NULL, NULL, NULL, NULL, NULL, 1, code, code, INT64, with_indices)
    if code == UINT8:
        _choose_loops(<uint8_t*>NULL, &reducer, highest, with_indices)
    elif code == INT8:
        _choose_loops(<int8_t*>NULL, &reducer, highest, with_indices)
    elif code == INT16:
        _choose_loops(<int16_t*>NULL, &reducer, highest, with_indices)
    elif code == INT32:
        _choose_loops(<int32_t*>NULL, &reducer, highest, with_indices)
    elif code == INT64:
        _choose_loops(<int64_t*>NULL, &reducer, highest, with_indices)
    elif code == UINT64:
        _choose_loops(<uint64_t*>NULL, &reducer, highest, with_indices)
    elif code == FLOAT32:
        _choose_loops(<float*>NULL, &reducer, highest, with_indices)
    elif code == FLOAT64:
        _choose_loops(<double*>NULL, &reducer, highest, with_indices)
    else:
        refuse_dtype(code, "the search for an extreme")
    return reducer


cdef inline void _truth_along(const uint8_t* run, State state, Tile tile, bint highest) noexcept nogil:
    """Stops at the first element that decides a lane."""
    cdef uint8_t* truths = <uint8_t*>state.values
    cdef int64_t lane, done, count
    for lane in range(tile.lanes):
        if tile.seen == 0:
            truths[lane] = not highest
        done = 0
        while done < tile.length and (truths[lane] != 0) != highest:
            count = min(tile.length - done, 64 + 4 * done, 32 * BLOCK_BYTES)
            truths[lane] = _extreme(run + done, count, highest)
            done += count
        run += tile.step


cdef void _any_along(const uint8_t* data, State state, Tile tile) noexcept nogil:
    _truth_along(data, state, tile, True)


cdef void _all_along(const uint8_t* data, State state, Tile tile) noexcept nogil:
    _truth_along(data, state, tile, False)


cdef bint _all_true(State state, int64_t lanes) noexcept nogil:
    return _extreme(<const uint8_t*>state.values, lanes, False) != 0


cdef bint _all_false(State state, int64_t lanes) noexcept nogil:
    return _extreme(<const uint8_t*>state.values, lanes, True) == 0


cdef void _to_zeros_and_ones(State state, int64_t lanes, double divisor) noexcept nogil:
    cdef int64_t lane
    for lane in range(lanes):
        (<uint8_t*>state.values)[lane] = (<uint8_t*>state.values)[lane] != 0


cdef Reducer truth_reducer(bint highest) except *:
    """`any` is the highest of some bools, and `all` the lowest."""
    cdef Reducer reducer = extreme_reducer(UINT8, highest, False)
    reducer.input_code = reducer.values_code = BOOL
    if highest:
        reducer.along, reducer.is_settled = <TileLoop>_any_along, _all_true
    else:
        reducer.along, reducer.is_settled = <TileLoop>_all_along, _all_false
    reducer.finish = _to_zeros_and_ones
    return reducer
