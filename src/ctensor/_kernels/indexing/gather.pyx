"""The loops of gather, and the one that turns indices into offsets.

An index in shared memory is read once and checked before it is used, as another thread may change it.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport llabs

from ctensor._kernels.copying.move cimport copy_bytes, copy_ends, move_block
from ctensor._kernels.indexing.flags cimport raise_flag
from ctensor._runtime.elements cimport itemsize, word_t


cdef extern from *:
    """
    #define CT_READ_ONCE(address) __atomic_load_n((const int64_t *)(address), __ATOMIC_RELAXED)
    #define CT_RARELY(condition) __builtin_expect(condition, 0)
    #define CT_PREFETCH_AT(base, offset) __builtin_prefetch((const char *)((uintptr_t)(base) + (offset)))
    """
    int64_t read_once "CT_READ_ONCE"(const char* address) nogil
    bint rarely "CT_RARELY"(bint condition) nogil
    void prefetch_at "CT_PREFETCH_AT"(const char* base, int64_t offset) nogil

cdef enum:
    BAND = 4  # rows that share one reading of an index
    STAGE_BYTES = 16384
    STAGE_COLUMNS = 64


cdef inline int64_t _position(const char* index, int64_t wrap) noexcept nogil:
    """Unchecked. `wrap` is added to a negative index."""
    cdef int64_t position = read_once(index)
    return position + (wrap & (position >> 63))


cdef inline bint _gather_rows_by(
    const Block* block, const Lookup* lookup, int64_t nbytes, int move
) noexcept nogil:
    """Each row takes two moves of `move` bytes, if that is not zero."""
    cdef char* target = block.data[0]
    cdef const char* source = block.data[1]
    cdef const char* index = block.data[2]
    cdef int64_t target_step = block.row_step[0], source_step = block.row_step[1]
    cdef int64_t index_step = block.row_step[2]
    cdef int64_t size = lookup.size, step = lookup.step, wrap = size if lookup.wraps else 0, rows = block.rows
    cdef int64_t row, position, ahead, last = min(nbytes, 128) - 1  # even a short row may span two lines
    for row in range(rows):
        if row + AHEAD < rows:
            ahead = read_once(index + (row + AHEAD) * index_step) * step
            prefetch_at(source, ahead)
            prefetch_at(source, ahead + last)
        position = _position(index + row * index_step, wrap)
        if <uint64_t>position >= <uint64_t>size:
            return False
        if move:
            copy_ends(target, source + position * step, nbytes, move)
        else:
            copy_bytes(target, source + position * step, nbytes)
        target += target_step
        source += source_step
    return True


cdef bint _gather_rows(const Block* block, const Lookup* lookup, int64_t nbytes) noexcept nogil:
    """Rows of adjacent elements, with one index each. The shorter the loop, the more misses overlap."""
    if 8 <= nbytes < 16:
        return _gather_rows_by(block, lookup, nbytes, 8)
    if 16 <= nbytes <= 32:
        return _gather_rows_by(block, lookup, nbytes, 16)
    return _gather_rows_by(block, lookup, nbytes, 0)


cdef bint _gather_runs(const Block* block, const Lookup* lookup) noexcept nogil:
    """Rows of any step, with one index each."""
    cdef int64_t row, position
    for row in range(block.rows):
        position = _position(block.data[2] + row * block.row_step[2], lookup.size if lookup.wraps else 0)
        if <uint64_t>position >= <uint64_t>lookup.size:
            return False
        move_block(
            block.data[0] + row * block.row_step[0], block.step[0], 0,
            block.data[1] + row * block.row_step[1] + position * lookup.step, block.step[1], 0,
            block.width, 1, itemsize(lookup.code),
        )
    return True


cdef inline bint _runs_down_columns(const Block* block, const Lookup* lookup) noexcept nogil:
    return llabs(block.row_step[1]) < llabs(lookup.step)


cdef bint _gather_columns(const Block* block, const Lookup* lookup) noexcept nogil:
    """Columns with one index each, in tiles that are turned so that the columns are their runs.

    A tile passes through a buffer where vectors can transpose it from there.
    """
    cdef int64_t stage[STAGE_BYTES >> 3]
    cdef int size = itemsize(lookup.code), operand
    cdef int64_t columns = min(block.width, <int64_t>STAGE_COLUMNS), height = STAGE_BYTES // size // columns
    cdef bint staged = (block.width <= 4 and size <= 4) or _runs_down_columns(block, lookup)
    cdef int64_t row = 0, column
    cdef char* target
    cdef Block turned
    while row < block.rows:
        column = 0
        while column < block.width:
            turned.width, turned.rows = min(height, block.rows - row), min(columns, block.width - column)
            for operand in range(3):
                turned.step[operand], turned.row_step[operand] = block.row_step[operand], block.step[operand]
                turned.data[operand] = (
                    block.data[operand] + row * block.row_step[operand] + column * block.step[operand]
                )
            target = turned.data[0]
            if staged:
                turned.data[0], turned.step[0], turned.row_step[0] = <char*>stage, size, turned.width * size
            if not _gather_runs(&turned, lookup):
                return False
            if staged:
                move_block(
                    target, block.step[0], block.row_step[0],
                    <char*>stage, turned.row_step[0], size, turned.rows, turned.width, size,
                )
            column += columns
        row += height
    return True


cdef inline bint _look_up(
    word_t* target, const char* source, const int64_t* index, int64_t count, const Lookup* lookup
) noexcept nogil:
    """Adjacent indices into one line of the source."""
    cdef int64_t size = lookup.size, step = lookup.step, wrap = size if lookup.wraps else 0, i, position
    for i in range(count):
        position = read_once(<const char*>(index + i))
        if rarely(<uint64_t>position >= <uint64_t>size):
            position += wrap
            if <uint64_t>position >= <uint64_t>size:
                return False
        target[i] = (<const word_t*>(source + position * step))[0]
    return True


cdef inline bint _gather_band(
    word_t* first_target, const Block* block, const Lookup* lookup, int64_t row, int height
) noexcept nogil:
    """The general form, for one row; or for several that have the same indices."""
    cdef int64_t target_step = block.step[0], source_step = block.step[1], index_step = block.step[2]
    cdef int64_t target_row_step = block.row_step[0], source_row_step = block.row_step[1]
    cdef int64_t size = lookup.size, step = lookup.step, wrap = size if lookup.wraps else 0, _column, position
    cdef char* target = <char*>first_target + row * target_row_step
    cdef const char* source = block.data[1] + row * source_row_step
    cdef const char* index = block.data[2] + row * block.row_step[2]
    cdef int below
    for _column in range(block.width):
        position = _position(index, wrap)
        if <uint64_t>position >= <uint64_t>size:
            return False
        for below in range(height):
            (<word_t*>(target + below * target_row_step))[0] = (
                (<const word_t*>(source + position * step + below * source_row_step))[0]
            )
        target += target_step
        source += source_step
        index += index_step
    return True


cdef bint _gather_singly(word_t* target, const Block* given, const Lookup* given_lookup) noexcept nogil:
    cdef Block block = given[0]  # copies, which no write can be taken to change
    cdef Lookup lookup = Lookup(given_lookup.size, given_lookup.step, given_lookup.wraps, False, 0)
    cdef bint along_lines = block.step[0] == sizeof(word_t) and block.step[1] == 0 and block.step[2] == 8
    cdef int64_t row = 0
    if block.row_step[2] == 0 and <double>lookup.size * llabs(lookup.step) <= <double>CACHED_ROW:
        while row + BAND <= block.rows:
            if not _gather_band(target, &block, &lookup, row, BAND):
                return False
            row += BAND
    for row in range(row, block.rows):
        if not (
            _look_up(
                <word_t*>(<char*>target + row * block.row_step[0]), block.data[1] + row * block.row_step[1],
                <const int64_t*>(block.data[2] + row * block.row_step[2]), block.width, &lookup,
            )
            if along_lines else _gather_band(target, &block, &lookup, row, 1)
        ):
            return False
    return True


cdef inline bint _goes_by_column(const Block* block, const Lookup* lookup) noexcept nogil:
    return block.row_step[2] == 0 and block.rows >= LONG_RUN and (
        block.width < LONG_RUN or _runs_down_columns(block, lookup)
    )


cdef void gather_block(const Block* block, void* context) noexcept nogil:
    """Operands: the result, the source at index 0, and the index."""
    cdef Lookup* lookup = <Lookup*>context
    cdef int size = itemsize(lookup.code)
    cdef bint in_range
    if block.step[2] == 0 and block.step[0] == size and block.step[1] == size:
        in_range = _gather_rows(block, lookup, block.width * size)
    elif block.step[2] == 0 and block.width >= LONG_RUN:
        in_range = _gather_runs(block, lookup)
    elif _goes_by_column(block, lookup):
        in_range = _gather_columns(block, lookup)
    elif size == 1:
        in_range = _gather_singly(<uint8_t*>block.data[0], block, lookup)
    elif size == 2:
        in_range = _gather_singly(<uint16_t*>block.data[0], block, lookup)
    elif size == 4:
        in_range = _gather_singly(<uint32_t*>block.data[0], block, lookup)
    else:
        in_range = _gather_singly(<uint64_t*>block.data[0], block, lookup)
    if not in_range:
        raise_flag(&lookup.failed)


cdef void add_offsets(char** data, int64_t count, void* context) noexcept nogil:
    """Operands: byte offsets, the offsets so far, and an index that adds to them."""
    cdef Lookup* lookup = <Lookup*>context
    cdef int64_t* offsets = <int64_t*>data[0]
    cdef const int64_t* so_far = <const int64_t*>data[1]
    cdef const int64_t* index = <const int64_t*>data[2]
    cdef int64_t size = lookup.size, step = lookup.step, wrap = size if lookup.wraps else 0
    cdef int64_t outside = 0, i, position
    for i in range(count):
        position = index[i]
        position += wrap if position < 0 else 0
        outside |= position | (size - 1 - position)
        offsets[i] = so_far[i] + position * step
    if outside < 0:
        raise_flag(&lookup.failed)
