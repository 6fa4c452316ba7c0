"""The loops of scatter, which replace or combine the elements that an index chooses.

An index that is out of range is skipped, and raises the lookup's flag.
"""

from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._kernels.indexing.flags cimport raise_flag
from ctensor._kernels.indexing.gather cimport (
    AHEAD, LONG_RUN, look_up, prefetch_at, prefetch_row, rarely, read_once,
)
from ctensor._kernels.loops cimport find_loop
from ctensor._runtime.elements cimport (
    BFLOAT16, BOOL, CODE_COUNT, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32,
    UINT64, bfloat_t, bfloat_to_float, bool8_t, float_to_bfloat, float_to_half, half_t, half_to_float,
    itemsize,
)
from ctensor._runtime.slices cimport grid, line, span, spans

cdef enum:
    STAGE = 512
    PAGE_BITS = 12
    NEAR_BYTES = 2 << 20  # of a target that needs no prefetching

ctypedef fused combined_t:
    bool8_t
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t
    half_t
    bfloat_t
    float
    double


cdef inline void _replace_rows(const Block* given, Lookup* lookup, bint adjacent) noexcept nogil:
    """Rows with one index each, whose elements are adjacent on both sides or of any step."""
    cdef Block block = given[0]  # a copy, which no write can be taken to change
    cdef int size = itemsize(lookup.code)
    cdef int64_t row, position, nbytes = block.width * size
    cdef char[:, :] starts = grid(block.data[0], block.rows, block.row_step[0], lookup.size, lookup.step)
    cdef const char[:] sources = line(block.data[1], block.rows, block.row_step[1])
    cdef const int64_t[:] index = line(<int64_t*>block.data[2], block.rows, block.row_step[2])
    for row in range(block.rows):
        if row + AHEAD < block.rows:
            prefetch_row(block.data[0], read_once(&index[row + AHEAD]) * starts.strides[1], nbytes)
        if not look_up(&index[row], starts.shape[1], lookup.wraps, &position):
            raise_flag(&lookup.failed)
        elif adjacent:
            copy_bytes(&starts[row, position], &sources[row], nbytes)
        else:
            move_block(
                &starts[row, position], block.step[0], 0, &sources[row], block.step[1], 0,
                block.width, 1, size,
            )


cdef inline combined_t _combined(combined_t old, combined_t value, int combine) noexcept nogil:
    """An extreme is NaN if either is."""
    if combined_t is bool8_t:
        if combine == ADD or combine == MAXIMUM:
            old.byte = (old.byte | value.byte) != 0
        else:
            old.byte = (old.byte != 0) & (value.byte != 0)
        return old
    elif combined_t is half_t:
        return float_to_half(_combined[float](half_to_float(old), half_to_float(value), combine))
    elif combined_t is bfloat_t:
        return float_to_bfloat(_combined[float](bfloat_to_float(old), bfloat_to_float(value), combine))
    else:
        if combine == ADD:
            return old + value
        if combine == MULTIPLY:
            return <uint32_t>old * value if combined_t is uint16_t else old * value
        if combined_t is float or combined_t is double:
            if rarely(value != value):
                return value
        if combine == MAXIMUM:
            return value if value > old else old
        return value if value < old else old


cdef inline void _combine(combined_t* target, combined_t value, int combine) noexcept nogil:
    target[0] = value if combine == REPLACE else _combined(target[0], value, combine)


cdef inline void _scatter_runs(
    combined_t* first, const Block* block, Lookup* lookup, int combine
) noexcept nogil:
    """Rows with one index each, whose elements are adjacent. A row is replaced only with one value."""
    cdef combined_t[:, :] starts = grid(first, block.rows, block.row_step[0], lookup.size, lookup.step)
    cdef const combined_t[:, :] source = grid(
        <combined_t*>block.data[1], block.rows, block.row_step[1], block.width,
        0 if combine == REPLACE else sizeof(combined_t),
    )
    cdef const int64_t[:] index = line(<int64_t*>block.data[2], block.rows, block.row_step[2])
    cdef combined_t[::1] target
    cdef int64_t row, position, i
    for row in range(block.rows):
        if row + AHEAD < block.rows:
            prefetch_at(first, row * block.row_step[0] + read_once(&index[row + AHEAD]) * lookup.step)
        if look_up(&index[row], lookup.size, lookup.wraps, &position):
            target = span(&starts[row, position], block.width)
            for i in range(block.width):
                _combine(&target[i], source[row, i], combine)
        else:
            lookup.failed = True


cdef inline void _scatter_row(
    combined_t* first, const Block* block, Lookup* lookup, int64_t row, int combine, bint cached
) noexcept nogil:
    """A `cached` row is one line of the target, too short to need prefetching, with adjacent indices."""
    cdef combined_t[:, :] target = grid(
        first, block.width, 0 if cached else block.step[0],
        lookup.size, sizeof(combined_t) if cached else lookup.step,
    )
    cdef const combined_t[:] source = line(
        <combined_t*>(block.data[1] + row * block.row_step[1]), block.width, block.step[1]
    )
    cdef const int64_t[:] index = line(
        <int64_t*>(block.data[2] + row * block.row_step[2]), block.width, 8 if cached else block.step[2]
    )
    cdef int64_t looks_ahead = block.width - AHEAD if block.step[2] else 0, i, position
    for i in range(block.width):
        if not cached and i < looks_ahead:
            prefetch_at(first, (i + AHEAD) * block.step[0] + read_once(&index[i + AHEAD]) * lookup.step)
        if look_up(&index[i], lookup.size, lookup.wraps, &position):
            _combine(&target[i, position], source[i], combine)
        else:
            lookup.failed = True


cdef inline void _scatter_by(
    combined_t* first, const Block* given, Lookup* given_lookup, int combine
) noexcept nogil:
    cdef Block block = given[0]  # copies, which no write can be taken to change
    cdef Lookup lookup = Lookup(given_lookup.size, given_lookup.step, given_lookup.wraps, False, 0)
    cdef combined_t[:] rows = line(first, block.rows, block.row_step[0])
    cdef bint cached = (
        block.step[0] == 0 and block.step[2] == 8 and lookup.step == sizeof(combined_t)
        and lookup.size <= NEAR_BYTES // lookup.step
    )
    cdef int64_t row
    cdef int64_t run_step = 0 if combine == REPLACE else sizeof(combined_t)
    if block.step[2] == 0 and block.step[0] == sizeof(combined_t) and block.step[1] == run_step:
        _scatter_runs(first, &block, &lookup, combine)
    elif cached:
        for row in range(block.rows):
            _scatter_row(&rows[row], &block, &lookup, row, combine, True)
    else:
        for row in range(block.rows):
            _scatter_row(&rows[row], &block, &lookup, row, combine, False)
    if lookup.failed:
        raise_flag(&given_lookup.failed)


cdef void _accumulate(
    combined_t* first, const Block* block, Lookup* lookup, int combine
) noexcept nogil:
    if combine == ADD:
        _scatter_by(first, block, lookup, ADD)
    elif combine != REPLACE:
        _scatter_by(first, block, lookup, combine)


cdef void _replace(void* first, const Block* block, Lookup* lookup, int combine) noexcept nogil:
    cdef int size = itemsize(lookup.code)
    if block.step[2] == 0 and block.step[0] == size and block.step[1] == size:
        _replace_rows(block, lookup, True)
    elif block.step[2] == 0 and block.width >= LONG_RUN:
        _replace_rows(block, lookup, False)
    elif size == 1:
        _scatter_by(<uint8_t*>first, block, lookup, REPLACE)
    elif size == 2:
        _scatter_by(<uint16_t*>first, block, lookup, REPLACE)
    elif size == 4:
        _scatter_by(<uint32_t*>first, block, lookup, REPLACE)
    else:
        _scatter_by(<uint64_t*>first, block, lookup, REPLACE)


cdef void* LOOPS[CODE_COUNT]
LOOPS[BOOL] = <void*>_accumulate[bool8_t]
LOOPS[UINT8], LOOPS[INT8] = <void*>_accumulate[uint8_t], <void*>_accumulate[int8_t]
LOOPS[UINT16], LOOPS[INT16] = <void*>_accumulate[uint16_t], <void*>_accumulate[int16_t]
LOOPS[UINT32], LOOPS[INT32] = <void*>_accumulate[uint32_t], <void*>_accumulate[int32_t]
LOOPS[UINT64], LOOPS[INT64] = <void*>_accumulate[uint64_t], <void*>_accumulate[int64_t]
LOOPS[FLOAT16] = <void*>_accumulate[half_t]
LOOPS[BFLOAT16] = <void*>_accumulate[bfloat_t]
LOOPS[FLOAT32] = <void*>_accumulate[float]
LOOPS[FLOAT64] = <void*>_accumulate[double]


cdef ScatterLoop scatter_loop(int code, int combine) except NULL:
    return _replace if combine == REPLACE else <ScatterLoop>find_loop(LOOPS, code, "a scatter that reduces")


cdef void scatter_into_parts(
    const Block* block, Lookup* lookup, int64_t begin, int64_t end
) noexcept nogil:
    """Replaces those rows of adjacent elements that start in some of the target's TARGET_PARTS.

    Its pages take turns to belong to them. Rows with one index fall into one part, and keep their order.
    """
    cdef int64_t queues[2][STAGE + AHEAD]
    cdef int64_t[::1] positions = span(&queues[0][0], STAGE + AHEAD)
    cdef int64_t[::1] rows = span(&queues[1][0], STAGE + AHEAD)
    cdef int64_t row = 0, count = 0, step = lookup.step, nbytes = block.width * itemsize(lookup.code)
    cdef char[:, ::1] target = spans(block.data[0], lookup.size, step, nbytes)
    cdef const char[:, ::1] source = spans(block.data[1], block.rows, block.row_step[1], nbytes)
    cdef const int64_t[:] index = line(<int64_t*>block.data[2], block.rows, block.row_step[2])
    cdef int64_t position, part, due, i
    while row < index.shape[0]:
        while row < index.shape[0] and count < STAGE + AHEAD:
            if look_up(&index[row], target.shape[0], lookup.wraps, &position):
                positions[count], rows[count] = position, row
                part = position * step >> PAGE_BITS & TARGET_PARTS - 1
                count += <uint64_t>(part - begin) < <uint64_t>(end - begin)
            else:
                raise_flag(&lookup.failed)
            row += 1
        due = count if row == index.shape[0] else STAGE
        for i in range(due):
            if i + AHEAD < count:
                prefetch_row(&target[0, 0], positions[i + AHEAD] * step, nbytes)
            copy_bytes(&target[positions[i], 0], &source[rows[i], 0], nbytes)
        count -= due
        for i in range(count):
            positions[i], rows[i] = positions[due + i], rows[due + i]
