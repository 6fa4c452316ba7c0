"""Moves a block of elements between any two pairs of steps, by element width."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport llabs

from ctensor._kernels.copying.rolled cimport keep_rolled
from ctensor._runtime.elements cimport LINE_BYTES, prefetch, word_t
from ctensor._runtime.slices cimport grid, spans


cdef extern from "ctensor/_kernels/copying/transpose.h" nogil:
    void ct_transpose_8(char* target, int64_t target_step, const char* source, int64_t source_step)
    void ct_transpose_16(char* target, int64_t target_step, const char* source, int64_t source_step)
    void ct_transpose_32(char* target, int64_t target_step, const char* source, int64_t source_step)
    void ct_transpose_64(char* target, int64_t target_step, const char* source, int64_t source_step)


cdef extern from "ctensor/_kernels/copying/short_copy.h" nogil:
    void ct_copy_rows(
        char* target, int64_t target_step, const char* source, int64_t source_step, int64_t size, int64_t rows
    )

cdef enum:
    REGISTER_BYTES = 16  # of a transposed square
    VECTOR_BYTES = 32
    LONG_FILL = 512  # bytes, from which `memset` is faster
    NARROW = 16  # columns below which a block with many rows is moved column by column
    PANEL = 64  # columns and rows that a transposing move finishes before it goes on
    COLUMNS_AHEAD = 8  # the hardware does not prefetch across rows that lie far apart
    ROWS_AHEAD = 4

# Steps are in bytes.
cdef struct Move:
    int64_t target_step
    int64_t target_row_step
    int64_t source_step
    int64_t source_row_step
    int64_t width
    int64_t rows


cdef inline void _copy_strided(word_t[:] target, const word_t[:] source) noexcept nogil:
    """By fours, as the loop's own instructions would outnumber those that move."""
    cdef int64_t done = 0
    cdef int i
    while done + 4 <= target.shape[0]:
        keep_rolled()  # vectors that are built lane by lane are slower
        for i in range(4):
            target[done + i] = source[done + i]
        done += 4
    for i in range(target.shape[0] & 3):
        target[done + i] = source[done + i]


cdef inline void _fill(word_t[::1] target, word_t value, int64_t start, int64_t count) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        target[start + i] = value


cdef void _fill_rows(word_t* first, const word_t* first_source, Move move) noexcept nogil:
    """By whole vectors where a row has room for one. The last overlaps the one before."""
    cdef word_t[:, ::1] target = spans(first, move.rows, move.target_row_step, move.width)
    cdef const word_t[:, :] source = grid(first_source, move.rows, move.source_row_step, 1, 0)
    cdef int64_t lanes = VECTOR_BYTES // sizeof(word_t), last = move.width - lanes, row, column
    cdef word_t value
    for row in range(move.rows):
        value, column = source[row, 0], 0
        if last < 0 or (word_t is uint8_t and move.width >= LONG_FILL):
            _fill(target[row], value, 0, move.width)
            continue
        while column + 4 * lanes <= move.width:
            keep_rolled()
            _fill(target[row], value, column, 4 * lanes)
            column += 4 * lanes
        while column < last:
            keep_rolled()
            _fill(target[row], value, column, lanes)
            column += lanes
        _fill(target[row], value, last, lanes)


cdef inline void _gather_by(word_t* first, const word_t* first_source, Move move, int stride) noexcept nogil:
    cdef word_t[:, ::1] target = spans(first, move.rows, move.target_row_step, move.width)
    cdef const word_t[:, :] source = grid(
        first_source, move.rows, move.source_row_step, move.width, stride * <int>sizeof(word_t)
    )
    cdef int64_t row, column
    for row in range(move.rows):
        for column in range(move.width):
            target[row, column] = source[row, column]


cdef void _gather_rows(word_t* target, const word_t* source, Move move) noexcept nogil:
    """The strides that are spelled out become vector shuffles."""
    cdef int64_t stride = move.source_step // <int>sizeof(word_t)
    if stride == -1:
        _gather_by(target, source, move, -1)
    elif stride == 2:
        _gather_by(target, source, move, 2)
    elif stride == 3:
        _gather_by(target, source, move, 3)
    elif stride == 4:
        _gather_by(target, source, move, 4)
    else:
        move.target_step = sizeof(word_t)
        _move_along_rows(target, source, move)


cdef inline void _interleave(word_t* first, const word_t* first_source, Move move, int width) noexcept nogil:
    cdef word_t[:, ::1] pixels = spans(first, move.rows, width * sizeof(word_t), width)
    cdef const word_t[:, ::1] planes = spans(first_source, width, move.source_step, move.rows)
    cdef int64_t i
    cdef int channel
    for i in range(move.rows):
        for channel in range(width):
            pixels[i, channel] = planes[channel, i]


cdef inline void _move_along_rows(word_t* first, const word_t* first_source, Move move) noexcept nogil:
    cdef word_t[:, :] target = grid(first, move.rows, move.target_row_step, move.width, move.target_step)
    cdef const word_t[:, :] source = grid(
        first_source, move.rows, move.source_row_step, move.width, move.source_step
    )
    cdef int64_t row
    for row in range(move.rows):
        _copy_strided(target[row], source[row])


cdef void _move_singly(word_t* first, const word_t* first_source, Move move) noexcept nogil:
    """The general form. A narrow block goes down its columns, a panel at a time."""
    if move.width >= min(move.rows, <int64_t>(NARROW // 2 if sizeof(word_t) == 8 else NARROW)):
        _move_along_rows(first, first_source, move)
        return
    cdef word_t[:, :] target = grid(first, move.rows, move.target_row_step, 1, 0)
    cdef const word_t[:, :] source = grid(first_source, move.rows, move.source_row_step, 1, 0)
    cdef Move turned = Move(
        move.target_row_step, move.target_step, move.source_row_step, move.source_step, 0, move.width
    )
    cdef int64_t row = 0
    while row < move.rows:
        turned.width = min(<int64_t>PANEL, move.rows - row)
        _move_along_rows(&target[row, 0], &source[row, 0], turned)
        row += PANEL


cdef inline void _transpose_square(word_t* target, const word_t* source, int64_t source_step) noexcept nogil:
    """Into a panel."""
    if word_t is uint8_t:
        ct_transpose_8(<char*>target, PANEL, <const char*>source, source_step)
    elif word_t is uint16_t:
        ct_transpose_16(<char*>target, 2 * PANEL, <const char*>source, source_step)
    elif word_t is uint32_t:
        ct_transpose_32(<char*>target, 4 * PANEL, <const char*>source, source_step)
    else:
        ct_transpose_64(<char*>target, 8 * PANEL, <const char*>source, source_step)


cdef void _transpose_panel(word_t* first, const word_t* first_source, Move move) noexcept nogil:
    """Through a buffer, so that each cache line is touched once even where all rows share a cache set."""
    cdef word_t buffer[PANEL * PANEL]
    cdef word_t[:, ::1] panel = spans(&buffer[0], PANEL, PANEL * sizeof(word_t), PANEL)
    cdef word_t[:, ::1] target = spans(first, move.rows, move.target_row_step, move.width)
    cdef const word_t[:, ::1] source = spans(first_source, move.width, move.source_step, move.rows)
    cdef int64_t side = REGISTER_BYTES // sizeof(word_t), row, column = 0, i
    cdef int64_t rows = move.rows // side * side, width = move.width // side * side
    while column < width:
        row = 0
        while row < rows:
            if row * sizeof(word_t) % LINE_BYTES == 0:
                for i in range(side):
                    prefetch(<char*>&source[column, row] + (i + COLUMNS_AHEAD) * move.source_step)
            _transpose_square(&panel[row, column], &source[column, row], move.source_step)
            row += side
        column += side
    for row in range(move.rows):
        for i in range(PANEL * <int>sizeof(word_t) // LINE_BYTES):
            prefetch(<char*>&target[row, 0] + ROWS_AHEAD * move.target_row_step + i * LINE_BYTES)
        for column in range(width if row < rows else 0, move.width):
            panel[row, column] = source[column, row]
        for column in range(move.width):
            target[row, column] = panel[row, column]


cdef void _move_by_panels(word_t* first, const word_t* first_source, Move move) noexcept nogil:
    """For a source whose rows lie closer together than its columns."""
    cdef word_t[:, :] target = grid(first, move.rows, move.target_row_step, move.width, move.target_step)
    cdef const word_t[:, :] source = grid(
        first_source, move.rows, move.source_row_step, move.width, move.source_step
    )
    cdef Move panel = move
    cdef int64_t size = sizeof(word_t), side = REGISTER_BYTES // size, row = 0, column
    cdef int64_t panel_width = PANEL if move.rows > 4 else PANEL * PANEL
    cdef int64_t fewest_rows = 5 if side > 2 else PANEL  # squares of two save no moves, only cache misses
    while row < move.rows:
        panel.rows = min(<int64_t>PANEL, move.rows - row)
        column = 0
        while column < move.width:
            panel.width = min(panel_width, move.width - column)
            if move.target_step != size or panel.width < NARROW:
                _move_singly(&target[row, column], &source[row, column], panel)
            elif move.source_row_step == size and move.rows >= fewest_rows and panel.rows >= side:
                _transpose_panel(&target[row, column], &source[row, column], panel)
            else:
                _gather_rows(&target[row, column], &source[row, column], panel)
            column += panel_width
        row += PANEL


cdef void _move(word_t* target, const word_t* source, Move move) noexcept nogil:
    cdef int64_t size = sizeof(word_t)
    cdef bint packed = move.target_step == size and move.target_row_step == move.width * size
    cdef bint to_pixels = packed and move.source_row_step == size
    if to_pixels and move.width == 2:
        _interleave(target, source, move, 2)
    elif to_pixels and move.width == 3:
        _interleave(target, source, move, 3)
    elif to_pixels and move.width == 4:
        _interleave(target, source, move, 4)
    elif to_pixels and move.width == 8:
        _interleave(target, source, move, 8)
    elif move.source_step == 0 and move.target_step == size and (move.width >= 8 or move.rows == 1):
        _fill_rows(target, source, move)
    elif move.rows > 1 and 0 < llabs(move.source_row_step) < llabs(move.source_step):
        _move_by_panels(target, source, move)
    elif move.target_step == size and move.width >= 8:
        _gather_rows(target, source, move)
    else:
        _move_singly(target, source, move)


cdef void move_block(
    char* target, int64_t target_step, int64_t target_row_step,
    const char* source, int64_t source_step, int64_t source_row_step,
    int64_t width, int64_t rows, int size,
) noexcept nogil:
    """Steps are in bytes, and multiples of `size`. Target and source do not overlap."""
    cdef Move move = Move(target_step, target_row_step, source_step, source_row_step, width, rows)
    if target_step == size and source_step == size:
        ct_copy_rows(target, target_row_step, source, source_row_step, width * size, rows)
    elif size == 1:
        _move(<uint8_t*>target, <const uint8_t*>source, move)
    elif size == 2:
        _move(<uint16_t*>target, <const uint16_t*>source, move)
    elif size == 4:
        _move(<uint32_t*>target, <const uint32_t*>source, move)
    else:
        _move(<uint64_t*>target, <const uint64_t*>source, move)
