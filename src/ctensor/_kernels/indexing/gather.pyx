"""The loops of gather, and those that check indices or turn them into offsets."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport llabs

from ctensor._kernels.copying.move cimport copy_bytes, copy_ends, move_block
from ctensor._kernels.indexing.flags cimport raise_flag
from ctensor._runtime.elements cimport itemsize, word_t
from ctensor._runtime.slices cimport grid, line, span, spans

cdef enum:
    BAND = 4  # rows that share one reading of an index
    STAGE_BYTES = 16384
    STAGE_COLUMNS = 64
    STREAMS = 4  # memory delivers several distant runs sooner than one


cdef inline bint _gather_rows_by(
    const Block* block, const Lookup* lookup, int64_t nbytes, int move
) noexcept nogil:
    """Each row takes two moves of `move` bytes, if that is not zero."""
    cdef char[:, ::1] target = spans(block.data[0], block.rows, block.row_step[0], nbytes)
    cdef const int64_t[:] index = line(<int64_t*>block.data[2], block.rows, block.row_step[2])
    cdef const char[:, ::1] choices
    cdef const char* source = block.data[1]
    cdef int64_t size = lookup.size, step = lookup.step, source_step = block.row_step[1], row, position
    for row in range(target.shape[0]):
        if row + AHEAD < index.shape[0]:
            prefetch_row(source, read_once(&index[row + AHEAD]) * step, nbytes)
        if not look_up(&index[row], size, lookup.wraps, &position):
            return False
        choices = spans(source + row * source_step, size, step, nbytes)
        if move:
            copy_ends(&target[row, 0], &choices[position, 0], nbytes, move)
        else:
            copy_bytes(&target[row, 0], &choices[position, 0], nbytes)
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
    cdef char[:] starts = line(block.data[0], block.rows, block.row_step[0])
    cdef const char[:, :] choices = grid(
        block.data[1], block.rows, block.row_step[1], lookup.size, lookup.step
    )
    cdef const int64_t[:] index = line(<int64_t*>block.data[2], block.rows, block.row_step[2])
    cdef int64_t row, position
    for row in range(block.rows):
        if not look_up(&index[row], lookup.size, lookup.wraps, &position):
            return False
        move_block(
            &starts[row], block.step[0], 0, &choices[row, position], block.step[1], 0,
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


cdef inline bint _gather_band(
    word_t* first, const Block* block, const Lookup* lookup, int64_t row, int height, bint along_lines
) noexcept nogil:
    """One row, or several that have the same indices. `along_lines` spells out the commonest steps."""
    cdef word_t[:, :] target = grid(
        first, block.rows, block.row_step[0], block.width, sizeof(word_t) if along_lines else block.step[0]
    )
    cdef const int64_t[:, :] index = grid(
        <int64_t*>block.data[2], block.rows, block.row_step[2], block.width,
        sizeof(int64_t) if along_lines else block.step[2],
    )
    cdef const word_t[:, :] choices
    cdef int64_t source_step = 0 if along_lines else block.step[1], column, position
    cdef int below
    for column in range(block.width):
        if not look_up(&index[row, column], lookup.size, lookup.wraps, &position):
            return False
        choices = grid(
            <word_t*>(block.data[1] + column * source_step), block.rows, block.row_step[1], lookup.size,
            lookup.step,
        )
        for below in range(height):
            target[row + below, column] = choices[row + below, position]
    return True


cdef bint _gather_singly(word_t* target, const Block* given, const Lookup* given_lookup) noexcept nogil:
    cdef Block block = given[0]  # copies, which no write can be taken to change
    cdef Lookup lookup = Lookup(given_lookup.size, given_lookup.step, given_lookup.wraps, False, 0)
    cdef bint along_lines = block.step[0] == sizeof(word_t) and block.step[1] == 0 and block.step[2] == 8
    cdef int64_t row = 0
    if block.row_step[2] == 0 and <double>lookup.size * llabs(lookup.step) <= <double>CACHED_ROW:
        while row + BAND <= block.rows:
            if not _gather_band(target, &block, &lookup, row, BAND, False):
                return False
            row += BAND
    for row in range(row, block.rows):
        if not (
            _gather_band(target, &block, &lookup, row, 1, True) if along_lines
            else _gather_band(target, &block, &lookup, row, 1, False)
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


cdef void check_block(const Block* block, void* context) noexcept nogil:
    """Its one operand is an index."""
    cdef Lookup* lookup = <Lookup*>context
    cdef const int64_t[:, :] index = grid(
        <int64_t*>block.data[0], block.rows, block.row_step[0], block.width, block.step[0]
    )
    cdef const int64_t[::1] adjacent
    cdef int64_t last = lookup.size - 1, wrap = lookup.size if lookup.wraps else 0, outside = 0, row, i
    cdef int64_t part = block.width // STREAMS if block.step[0] == sizeof(int64_t) else 0, stream
    for row in range(index.shape[0]):
        if part:
            adjacent = span(&index[row, 0], index.shape[1])
            for i in range(part):
                for stream in range(STREAMS):
                    outside |= (adjacent[stream * part + i] + wrap) | (last - adjacent[stream * part + i])
        for i in range(STREAMS * part, index.shape[1]):
            outside |= (index[row, i] + wrap) | (last - index[row, i])
    if outside < 0:
        raise_flag(&lookup.failed)


cdef void add_offsets(char** data, int64_t count, void* context) noexcept nogil:
    """Operands: byte offsets, the offsets so far, and an index that adds to them."""
    cdef Lookup* lookup = <Lookup*>context
    cdef int64_t[::1] offsets = span(<int64_t*>data[0], count)
    cdef const int64_t[::1] so_far = span(<int64_t*>data[1], count), index = span(<int64_t*>data[2], count)
    cdef int64_t size = lookup.size, step = lookup.step, wrap = size if lookup.wraps else 0
    cdef int64_t outside = 0, i, position
    for i in range(count):
        position = index[i]
        position += wrap if position < 0 else 0
        outside |= position | (size - 1 - position)
        offsets[i] = so_far[i] + position * step
    if outside < 0:
        raise_flag(&lookup.failed)
