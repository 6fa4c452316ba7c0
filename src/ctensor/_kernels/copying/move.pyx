"""Moves a block of elements between any two pairs of steps, by element width."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport llabs

from ctensor._runtime.elements cimport LINE_BYTES, prefetch, word_t


cdef extern from "ctensor/_kernels/copying/transpose.h" nogil:
    void ct_transpose_8(char* target, int64_t target_step, const char* source, int64_t source_step)
    void ct_transpose_16(char* target, int64_t target_step, const char* source, int64_t source_step)
    void ct_transpose_32(char* target, int64_t target_step, const char* source, int64_t source_step)
    void ct_transpose_64(char* target, int64_t target_step, const char* source, int64_t source_step)


cdef extern from "ctensor/_kernels/copying/short_copy.h" nogil:
    void ct_copy_rows(
        char* target, int64_t target_step, const char* source, int64_t source_step, int64_t size, int64_t rows
    )


cdef extern from *:
    """
    #define CT_KEEP_ROLLED(pointer) __asm__("" : "+r"(pointer))
    """
    # Hides a pointer from the compiler, which then does not vectorise across the turns of a loop.
    void keep_rolled "CT_KEEP_ROLLED"(const void* pointer) nogil

cdef enum:
    REGISTER_BYTES = 16  # of a transposed square
    VECTOR_BYTES = 32
    LONG_FILL = 512  # bytes, from which `memset` is faster
    NARROW = 16  # columns below which a block with many rows is moved column by column
    PANEL = 64  # columns and rows that a transposing move finishes before it goes on
    COLUMNS_AHEAD = 8  # the hardware does not prefetch across rows that lie far apart
    ROWS_AHEAD = 4

# Steps are in elements here.
cdef struct Move:
    int64_t target_step
    int64_t target_row_step
    int64_t source_step
    int64_t source_row_step
    int64_t width
    int64_t rows


cdef inline void _gather(word_t* target, const word_t* source, int64_t step, int64_t count) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        target[i] = source[i * step]


cdef inline void _copy_strided(
    word_t* target, int64_t target_step, const word_t* source, int64_t source_step, int64_t count
) noexcept nogil:
    """By fours, as the loop's own instructions would outnumber those that move."""
    cdef int64_t _group
    cdef int i
    for _group in range(count // 4):
        keep_rolled(source)  # vectors that are built lane by lane are slower
        for i in range(4):
            target[i * target_step] = source[i * source_step]
        target += 4 * target_step
        source += 4 * source_step
    for i in range(count % 4):
        target[i * target_step] = source[i * source_step]


cdef inline void _fill(word_t* target, word_t value, int64_t count) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        target[i] = value


cdef void _fill_rows(word_t* target, const word_t* source, Move move) noexcept nogil:
    """By whole vectors where a row has room for one. The last overlaps the one before."""
    cdef int64_t lanes = VECTOR_BYTES // sizeof(word_t), last = move.width - lanes, row, column
    cdef word_t value
    for row in range(move.rows):
        value, column = source[row * move.source_row_step], 0
        if last < 0 or (word_t is uint8_t and move.width >= LONG_FILL):
            _fill(target, value, move.width)
        else:
            while column + 4 * lanes <= move.width:
                keep_rolled(target)
                _fill(target + column, value, 4 * lanes)
                column += 4 * lanes
            while column < last:
                keep_rolled(target)
                _fill(target + column, value, lanes)
                column += lanes
            _fill(target + last, value, lanes)
        target += move.target_row_step


cdef void _gather_rows(word_t* target, const word_t* source, Move move) noexcept nogil:
    """The steps that are spelled out become vector shuffles."""
    cdef int64_t _row
    for _row in range(move.rows):
        if move.source_step == -1:
            _gather(target, source, -1, move.width)
        elif move.source_step == 2:
            _gather(target, source, 2, move.width)
        elif move.source_step == 3:
            _gather(target, source, 3, move.width)
        elif move.source_step == 4:
            _gather(target, source, 4, move.width)
        else:
            _copy_strided(target, 1, source, move.source_step, move.width)
        target += move.target_row_step
        source += move.source_row_step


cdef inline void _interleave(
    word_t* target, const word_t* source, int64_t plane, int planes, int64_t count
) noexcept nogil:
    cdef int64_t i
    cdef int channel
    for i in range(count):
        for channel in range(planes):
            target[i * planes + channel] = source[channel * plane + i]


cdef void _move_singly(word_t* target, const word_t* source, Move move) noexcept nogil:
    """The general form. A narrow block goes down its columns, a panel at a time."""
    cdef int64_t row = 0, column, length
    if move.width >= min(move.rows, <int64_t>(NARROW // 2 if sizeof(word_t) == 8 else NARROW)):
        for row in range(move.rows):
            _copy_strided(
                target + row * move.target_row_step, move.target_step,
                source + row * move.source_row_step, move.source_step, move.width,
            )
        return
    while row < move.rows:
        length = min(<int64_t>PANEL, move.rows - row)
        for column in range(move.width):
            _copy_strided(
                target + row * move.target_row_step + column * move.target_step, move.target_row_step,
                source + row * move.source_row_step + column * move.source_step, move.source_row_step, length,
            )
        row += length


cdef inline void _transpose_square(
    word_t* target, int64_t target_step, const word_t* source, int64_t source_step
) noexcept nogil:
    if word_t is uint8_t:
        ct_transpose_8(<char*>target, target_step, <const char*>source, source_step)
    elif word_t is uint16_t:
        ct_transpose_16(<char*>target, 2 * target_step, <const char*>source, 2 * source_step)
    elif word_t is uint32_t:
        ct_transpose_32(<char*>target, 4 * target_step, <const char*>source, 4 * source_step)
    else:
        ct_transpose_64(<char*>target, 8 * target_step, <const char*>source, 8 * source_step)


cdef void _transpose_panel(word_t* target, const word_t* source, Move move) noexcept nogil:
    """Through a buffer, so that each cache line is touched once even where all rows share a cache set."""
    cdef word_t panel[PANEL * PANEL]
    cdef int64_t side = REGISTER_BYTES // sizeof(word_t), row, column = 0, i
    cdef int64_t rows = move.rows // side * side, width = move.width // side * side
    while column < width:
        row = 0
        while row < rows:
            if row * sizeof(word_t) % LINE_BYTES == 0:
                for i in range(side):
                    prefetch(source + (column + i + COLUMNS_AHEAD) * move.source_step + row)
            _transpose_square(
                panel + row * PANEL + column, PANEL, source + column * move.source_step + row,
                move.source_step,
            )
            row += side
        column += side
    for row in range(move.rows):
        for i in range(PANEL * <int>sizeof(word_t) // LINE_BYTES):
            prefetch(<char*>(target + (row + ROWS_AHEAD) * move.target_row_step) + i * LINE_BYTES)
        for column in range(width if row < rows else 0, move.width):
            panel[row * PANEL + column] = source[column * move.source_step + row]
        _gather(target + row * move.target_row_step, panel + row * PANEL, 1, move.width)


cdef void _move_by_panels(word_t* target, const word_t* source, Move move) noexcept nogil:
    """For a source whose rows lie closer together than its columns."""
    cdef Move panel = move
    cdef int64_t side = REGISTER_BYTES // sizeof(word_t), row = 0, column
    cdef int64_t panel_width = PANEL if move.rows > 4 else PANEL * PANEL
    cdef int64_t fewest_rows = 5 if side > 2 else PANEL  # squares of two save no moves, only cache misses
    cdef word_t* panel_target
    cdef const word_t* panel_source
    while row < move.rows:
        panel.rows = min(<int64_t>PANEL, move.rows - row)
        column = 0
        while column < move.width:
            panel.width = min(panel_width, move.width - column)
            panel_target = target + row * move.target_row_step + column * move.target_step
            panel_source = source + row * move.source_row_step + column * move.source_step
            if move.target_step != 1 or panel.width < NARROW:
                _move_singly(panel_target, panel_source, panel)
            elif move.source_row_step == 1 and move.rows >= fewest_rows and panel.rows >= side:
                _transpose_panel(panel_target, panel_source, panel)
            else:
                _gather_rows(panel_target, panel_source, panel)
            column += panel_width
        row += PANEL


cdef void _move(word_t* target, const word_t* source, Move move) noexcept nogil:
    cdef bint packed = move.target_step == 1 and move.target_row_step == move.width
    cdef bint to_pixels = packed and move.source_row_step == 1
    if to_pixels and move.width == 2:
        _interleave(target, source, move.source_step, 2, move.rows)
    elif to_pixels and move.width == 3:
        _interleave(target, source, move.source_step, 3, move.rows)
    elif to_pixels and move.width == 4:
        _interleave(target, source, move.source_step, 4, move.rows)
    elif to_pixels and move.width == 8:
        _interleave(target, source, move.source_step, 8, move.rows)
    elif move.source_step == 0 and move.target_step == 1 and (move.width >= 8 or move.rows == 1):
        _fill_rows(target, source, move)
    elif move.rows > 1 and 0 < llabs(move.source_row_step) < llabs(move.source_step):
        _move_by_panels(target, source, move)
    elif move.target_step == 1 and move.width >= 8:
        _gather_rows(target, source, move)
    else:
        _move_singly(target, source, move)


cdef void move_block(
    char* target, int64_t target_step, int64_t target_row_step,
    const char* source, int64_t source_step, int64_t source_row_step,
    int64_t width, int64_t rows, int size,
) noexcept nogil:
    """Steps are in bytes, and multiples of `size`. Target and source do not overlap."""
    cdef int shift = (size >> 1) - (size >> 3)
    cdef Move move
    if target_step == size and source_step == size:
        ct_copy_rows(target, target_row_step, source, source_row_step, width * size, rows)
        return
    move = Move(
        target_step >> shift, target_row_step >> shift, source_step >> shift, source_row_step >> shift,
        width, rows
    )
    if size == 1:
        _move(<uint8_t*>target, <const uint8_t*>source, move)
    elif size == 2:
        _move(<uint16_t*>target, <const uint16_t*>source, move)
    elif size == 4:
        _move(<uint32_t*>target, <const uint32_t*>source, move)
    else:
        _move(<uint64_t*>target, <const uint64_t*>source, move)
