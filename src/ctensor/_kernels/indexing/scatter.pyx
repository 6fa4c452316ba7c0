"""The loops of scatter, which replace, add to or multiply the elements at checked offsets."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._kernels.indexing.gather cimport AHEAD, CACHED_ROW, LONG_RUN
from ctensor._runtime.elements cimport (
    BFLOAT16, BOOL, FLOAT16, FLOAT32, FLOAT64, bfloat_t, bfloat_to_float, bool8_t, float_to_bfloat,
    float_to_half, half_t, half_to_float, itemsize, prefetch,
)

cdef enum:
    STAGE = 512
    PAGE_BITS = 12

ctypedef fused combined_t:
    bool8_t
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    half_t
    bfloat_t
    float
    double


cdef inline void _scatter_rows(const Block* given, int size, bint adjacent) noexcept nogil:
    """Rows with one offset each, whose elements are adjacent on both sides or of any step."""
    cdef Block block = given[0]  # a copy, which no write can be taken to change
    cdef int64_t row, ahead, nbytes = block.width * size
    cdef char* target
    cdef const char* source
    for row in range(block.rows):
        if row + AHEAD < block.rows:
            ahead = (<const int64_t*>(block.data[2] + (row + AHEAD) * block.row_step[2]))[0]
            prefetch(block.data[0] + ahead)
            prefetch(block.data[0] + ahead + min(nbytes, 128) - 1)
        target = block.data[0] + row * block.row_step[0]
        target += (<const int64_t*>(block.data[2] + row * block.row_step[2]))[0]
        source = block.data[1] + row * block.row_step[1]
        if adjacent:
            copy_bytes(target, source, nbytes)
        else:
            move_block(target, block.step[0], 0, source, block.step[1], 0, block.width, 1, size)


cdef inline void _combine(combined_t* target, combined_t value, int combine) noexcept nogil:
    cdef float first, second
    if combine == REPLACE:
        target[0] = value
    elif combined_t is bool8_t:
        target.byte = (target.byte or value.byte) != 0 if combine == ADD else (
            target.byte and value.byte
        ) != 0
    elif combined_t is half_t:
        first, second = half_to_float(target[0]), half_to_float(value)
        target[0] = float_to_half(first + second if combine == ADD else first * second)
    elif combined_t is bfloat_t:
        first, second = bfloat_to_float(target[0]), bfloat_to_float(value)
        target[0] = float_to_bfloat(first + second if combine == ADD else first * second)
    elif combined_t is uint16_t:
        target[0] = target[0] + value if combine == ADD else <uint32_t>target[0] * value
    else:
        target[0] = target[0] + value if combine == ADD else target[0] * value


cdef inline void _scatter_row(
    combined_t* target, const char* source, const char* offsets, const Block* block, int combine
) noexcept nogil:
    cdef int64_t target_step = block.step[0], source_step = block.step[1], offset_step = block.step[2]
    cdef int64_t i, _column, ahead, width = block.width
    if offset_step == 0 and target_step == sizeof(combined_t) and source_step == sizeof(combined_t):
        target = <combined_t*>(<char*>target + (<const int64_t*>offsets)[0])
        for i in range(width):
            _combine(target + i, (<const combined_t*>source)[i], combine)
        return
    if target_step == 0 and 0 < block.row_step[0] <= CACHED_ROW:  # a row so short needs no prefetching
        for _column in range(width):
            _combine(
                <combined_t*>(<char*>target + (<const int64_t*>offsets)[0]), (<const combined_t*>source)[0],
                combine,
            )
            offsets += offset_step
            source += source_step
        return
    cdef int64_t looks_ahead = width - AHEAD if offset_step else 0
    for i in range(width):
        if i < looks_ahead:
            ahead = (<const int64_t*>(offsets + (i + AHEAD) * offset_step))[0]
            prefetch(<char*>target + (i + AHEAD) * target_step + ahead)
        _combine(
            <combined_t*>(<char*>target + i * target_step + (<const int64_t*>(offsets + i * offset_step))[0]),
            (<const combined_t*>(source + i * source_step))[0],
            combine,
        )


cdef void _scatter(combined_t* first_target, const Block* given, int combine) noexcept nogil:
    cdef Block block = given[0]  # a copy, which no write can be taken to change
    cdef int64_t row
    cdef combined_t* target
    cdef const char* source
    cdef const char* offsets
    for row in range(block.rows):
        target = <combined_t*>(<char*>first_target + row * block.row_step[0])
        source, offsets = block.data[1] + row * block.row_step[1], block.data[2] + row * block.row_step[2]
        if row + AHEAD < block.rows:
            prefetch(<char*>target + (<const int64_t*>(offsets + AHEAD * block.row_step[2]))[0])
        if combine == REPLACE:
            _scatter_row(target, source, offsets, &block, REPLACE)
        elif combine == ADD:
            _scatter_row(target, source, offsets, &block, ADD)
        else:
            _scatter_row(target, source, offsets, &block, MULTIPLY)


cdef void scatter_block(const Block* block, int code, int combine) noexcept nogil:
    """Operands: the target at offset 0, the values, and byte offsets that are checked and private."""
    cdef int size = itemsize(code)
    if combine == REPLACE and block.step[2] == 0 and block.step[0] == size and block.step[1] == size:
        _scatter_rows(block, size, True)
    elif combine == REPLACE and block.step[2] == 0 and block.width >= LONG_RUN:
        _scatter_rows(block, size, False)
    elif code == BOOL:
        _scatter(<bool8_t*>block.data[0], block, combine)
    elif code == FLOAT16:
        _scatter(<half_t*>block.data[0], block, combine)
    elif code == BFLOAT16:
        _scatter(<bfloat_t*>block.data[0], block, combine)
    elif code == FLOAT32:
        _scatter(<float*>block.data[0], block, combine)
    elif code == FLOAT64:
        _scatter(<double*>block.data[0], block, combine)
    elif size == 1:
        _scatter(<uint8_t*>block.data[0], block, combine)
    elif size == 2:
        _scatter(<uint16_t*>block.data[0], block, combine)
    elif size == 4:
        _scatter(<uint32_t*>block.data[0], block, combine)
    else:
        _scatter(<uint64_t*>block.data[0], block, combine)


cdef void scatter_into_parts(const Block* block, int size, int64_t begin, int64_t end) noexcept nogil:
    """Replaces those rows of adjacent elements that start in some of the target's TARGET_PARTS.

    Its pages take turns to belong to them. Rows with one offset fall into one part, and keep their order.
    """
    cdef int64_t offsets[STAGE + AHEAD]
    cdef const char* sources[STAGE + AHEAD]
    cdef Block own = block[0]
    cdef int64_t row = 0, count = 0, offset, due, i, nbytes = own.width * size
    while row < own.rows:
        while row < own.rows and count < STAGE + AHEAD:
            offset = offsets[count] = (<const int64_t*>(own.data[2] + row * own.row_step[2]))[0]
            sources[count] = own.data[1] + row * own.row_step[1]
            count += <uint64_t>((offset >> PAGE_BITS & TARGET_PARTS - 1) - begin) < <uint64_t>(end - begin)
            row += 1
        due = count if row == own.rows else STAGE
        for i in range(due):
            if i + AHEAD < count:
                prefetch(own.data[0] + offsets[i + AHEAD])
                prefetch(own.data[0] + offsets[i + AHEAD] + min(nbytes, 128) - 1)
            copy_bytes(own.data[0] + offsets[i], sources[i], nbytes)
        count -= due
        for i in range(count):
            offsets[i], sources[i] = offsets[due + i], sources[due + i]
