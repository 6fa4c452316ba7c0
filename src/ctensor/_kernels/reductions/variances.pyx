"""Variances of lanes. The state is the sum of squared deviations, with the mean as its extra."""

from libc.math cimport sqrt
from libc.stdint cimport int64_t

from ctensor._kernels.reductions.reducer cimport MOST_LANES, State, Tile, TileLoop, fold
from ctensor._runtime.elements cimport FLOAT64

# A block is read twice, and stays in the cache between.
cdef enum:
    BLOCK = 1024  # elements of a lane
    ROW_BLOCK = 16  # rows, in a loop across


cdef inline void _join_moments(
    State state, int64_t lane, double mean, double squares, int64_t seen, double share
) noexcept nogil:
    """`share` is the part of all elements so far that the new ones make up."""
    cdef double* means = <double*>state.extras
    cdef double shift
    if seen:
        shift = mean - means[lane]
        squares += (<double*>state.values)[lane] + shift * shift * (seen * share)
        mean = means[lane] + shift * share
    (<double*>state.values)[lane], means[lane] = squares, mean


cdef void _variance_along(const double* run, State state, Tile tile) noexcept nogil:
    cdef double squares[BLOCK]
    cdef int64_t lane, done, count, seen, i
    cdef double mean, share
    for lane in range(tile.lanes):
        done = 0
        while done < tile.length:
            count, seen = min(<int64_t>BLOCK, tile.length - done), tile.seen + done
            mean = fold(run + done, count, False) / count
            for i in range(count):
                squares[i] = (run[done + i] - mean) * (run[done + i] - mean)
            share = <double>count / (seen + count)
            _join_moments(state, lane, mean, fold(squares, count, False), seen, share)
            done += count
        run += tile.step


cdef void _variance_across(const double* rows, State state, Tile tile) noexcept nogil:
    cdef double means[MOST_LANES]
    cdef double squares[MOST_LANES]
    cdef int64_t lane, done = 0, count, i
    cdef State block = State(&squares[0], &means[0])
    cdef double deviation
    while done < tile.length:
        count = min(<int64_t>ROW_BLOCK, tile.length - done)
        for lane in range(tile.lanes):
            means[lane], squares[lane] = rows[lane], 0
        for i in range(1, count):
            for lane in range(tile.lanes):
                means[lane] += rows[i * tile.step + lane]
        for lane in range(tile.lanes):
            means[lane] /= count
        for i in range(count):
            for lane in range(tile.lanes):
                deviation = rows[i * tile.step + lane] - means[lane]
                squares[lane] += deviation * deviation
        _merge_moments(state.values, state.extras, block, Tile(0, tile.lanes, count, tile.seen + done))
        rows, done = rows + count * tile.step, done + count


cdef void _merge_moments(void* squares, void* means, State later, Tile tile) noexcept nogil:
    cdef double share = <double>tile.length / (tile.seen + tile.length)
    cdef int64_t lane
    for lane in range(tile.lanes):
        _join_moments(
            State(squares, means), lane, (<double*>later.extras)[lane], (<double*>later.values)[lane],
            tile.seen, share,
        )


cdef void _divide(State state, int64_t lanes, double divisor) noexcept nogil:
    cdef int64_t lane
    for lane in range(lanes):
        (<double*>state.values)[lane] /= divisor


cdef void _divide_and_root(State state, int64_t lanes, double divisor) noexcept nogil:
    cdef int64_t lane
    for lane in range(lanes):
        (<double*>state.values)[lane] = sqrt((<double*>state.values)[lane] / divisor)


cdef Reducer variance_reducer(double divisor, bint root) noexcept nogil:
    cdef Reducer reducer = Reducer(
        <TileLoop>_variance_along, <TileLoop>_variance_across, _merge_moments, _divide, NULL,
        divisor, FLOAT64, FLOAT64, FLOAT64, 8,
    )
    if root:
        reducer.finish = _divide_and_root
    return reducer
