# What the loops of all reductions share. Declarations only: there is no module to import.
#
# A lane is all the elements that give one result.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ctensor._runtime.elements cimport BFLOAT16, BOOL, FLOAT16, FLOAT32, INT32, INT64, UINT8, UINT16, UINT32


cdef extern from "ctensor/_kernels/reductions/runs.h" nogil:
    enum:
        EQUAL "CT_EQUAL"
        ABOVE "CT_ABOVE"
        BELOW "CT_BELOW"
        STREAMS "CT_STREAMS"

    ctypedef struct CacheLine "ct_cache_line":
        pass

    # These choose their form by the type of `run`.
    int64_t find "ct_find"(const void* run, int64_t count, const void* wanted, int relation)
    double fold "ct_fold"(const void* run, int64_t count, bint multiply)
    void fold_runs "ct_fold_runs"(
        const void* run, int64_t count, int64_t step, int runs, bint multiply, void* results
    )
    double real_extreme "ct_extreme"(const void* run, int64_t count, bint highest)
    int64_t integer_extreme "ct_extreme"(const void* run, int64_t count, bint highest)

cdef enum:
    MOST_LANES = 1024  # of a tile

ctypedef fused ordered_t:
    uint8_t
    int8_t
    int16_t
    int32_t
    int64_t
    uint64_t
    float
    double

# What sums and products are computed in.
ctypedef fused wide_t:
    int64_t
    float
    double

# The next `length` elements of some lanes, after the `seen` that the state already holds.
# `step` is the elements from lane to lane in a loop along, and from row to row in a loop across.
cdef struct Tile:
    int64_t step
    int64_t lanes
    int64_t length
    int64_t seen

# Two arrays of up to eight bytes a lane, unset while nothing has been seen.
cdef struct State:
    void* values
    void* extras

ctypedef void (*TileLoop)(const void* data, State state, Tile tile) noexcept nogil
ctypedef void (*Merge)(void* values, void* extras, State later, Tile tile) noexcept nogil
ctypedef void (*Finish)(State state, int64_t lanes, double divisor) noexcept nogil

cdef struct Reducer:
    TileLoop along  # each lane's elements are adjacent
    TileLoop across  # the lanes are adjacent
    Merge merge  # takes in the state of a tile instead of its elements
    Finish finish  # leaves the results in `values`; may be NULL
    # Whether more elements cannot change the result. May be NULL.
    bint (*is_settled)(State state, int64_t lanes) noexcept nogil
    double divisor
    int input_code
    int values_code
    int extras_code
    int extra_work

# Whole lanes, for a result of their own shape. `step` is the elements from row to row: if it is 1 the lanes
# follow each other, else they are adjacent. The target is the source, or does not overlap it.
cdef struct Lanes:
    void* target
    const void* source
    int code
    int64_t count
    int64_t length
    int64_t step
    const int64_t* offsets  # NULL, or where lanes of uneven lengths start and the last ends; `step` is then 1

ctypedef void (*LanesLoop)(Lanes lanes) noexcept nogil


cdef inline int ordered_code(int code) noexcept nogil:
    """The type of `ordered_t` that holds the values of a dtype."""
    if code == FLOAT16 or code == BFLOAT16:
        return FLOAT32
    return UINT8 if code == BOOL else INT32 if code == UINT16 else INT64 if code == UINT32 else code


cdef inline bint is_nan(ordered_t value) noexcept nogil:
    if ordered_t is float or ordered_t is double:
        return value != value
    else:
        return False


cdef inline ordered_t further(ordered_t best, ordered_t value, bint highest) noexcept nogil:
    """The higher or the lower of two; NaN if either is."""
    cdef uint64_t bits
    cdef uint32_t short_bits
    best = value if (value > best if highest else value < best) else best
    # All bits set make a NaN. A second choice would not become plain vector code.
    if ordered_t is float:
        memcpy(&short_bits, &best, 4)
        short_bits |= -<uint32_t>(value != value)
        memcpy(&best, &short_bits, 4)
    elif ordered_t is double:
        memcpy(&bits, &best, 8)
        bits |= -<uint64_t>(value != value)
        memcpy(&best, &bits, 8)
    return best
