"""Interleaved bytes to planes of float32, in one pass.

Through a tile, reading and writing take turns, and memory is busy only half of the time.
"""

from libc.stdint cimport int64_t, uint8_t

from ctensor._runtime.slices cimport grid, line, span

cdef enum:
    PIXELS_AT_ONCE = 8192  # whose bytes are still in the cache for the next channel


cdef inline void _widen(float* first, const uint8_t* first_level, int64_t count, int64_t step) noexcept nogil:
    cdef float[::1] plane = span(first, count)
    cdef const uint8_t[:] levels = line(first_level, count, step)
    cdef int64_t i
    for i in range(count):
        plane[i] = levels[i]


cdef void widen_channels(const Block* block, void* unused) noexcept nogil:
    """The floats of a row are adjacent. The steps that are spelled out become vector shuffles."""
    cdef int64_t step = block.step[1], column = 0, count, row
    cdef float[:, :] planes = grid(<float*>block.data[0], block.rows, block.row_step[0], block.width, 4)
    cdef const uint8_t[:, :] levels = grid(
        <const uint8_t*>block.data[1], block.rows, block.row_step[1], block.width, step
    )
    while column < block.width:
        count = min(block.width - column, <int64_t>PIXELS_AT_ONCE)
        for row in range(block.rows):
            if step == 3:
                _widen(&planes[row, column], &levels[row, column], count, 3)
            elif step == 4:
                _widen(&planes[row, column], &levels[row, column], count, 4)
            else:
                _widen(&planes[row, column], &levels[row, column], count, step)
        column += count
