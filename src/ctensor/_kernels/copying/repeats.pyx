"""Repeats each item of contiguous rows by a count of its own."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._runtime.elements cimport word_t
from ctensor._runtime.threads cimport Task, run_task

cdef enum:
    SHORT_RUN = 8


@cython.final
cdef class Spread:
    cdef char* target
    cdef const char* source
    cdef const int64_t[::1] ends
    cdef int64_t item_bytes


cdef inline void _spread_words(
    word_t* target, const word_t* source, const int64_t[::1] ends, int64_t item, int64_t position,
    int64_t stop,
) noexcept nogil:
    """Writes past the end of a run where the next overwrites it, as short runs defeat branch prediction."""
    cdef int64_t end, i
    cdef word_t value
    while position < stop:
        value, end = source[item], min(ends[item], stop)
        if end + SHORT_RUN <= stop:
            while True:
                for i in range(SHORT_RUN):
                    target[position + i] = value
                position += SHORT_RUN
                if position >= end:
                    break
        else:
            for i in range(position, end):
                target[i] = value
        position, item = end, item + 1


cdef inline void _spread_row(
    char* target, const char* source, const int64_t[::1] ends, int64_t size, int64_t position, int64_t stop
) noexcept nogil:
    cdef int64_t item = 0, high = ends.shape[0], middle, i
    cdef bint aligned = (<size_t>source | <size_t>target) & (size - 1) == 0
    while item < high and position:
        middle = (item + high) // 2
        if ends[middle] <= position:
            item = middle + 1
        else:
            high = middle
    if size == 1:
        _spread_words(<uint8_t*>target, <const uint8_t*>source, ends, item, position, stop)
    elif size == 2 and aligned:
        _spread_words(<uint16_t*>target, <const uint16_t*>source, ends, item, position, stop)
    elif size == 4 and aligned:
        _spread_words(<uint32_t*>target, <const uint32_t*>source, ends, item, position, stop)
    elif size == 8 and aligned:
        _spread_words(<uint64_t*>target, <const uint64_t*>source, ends, item, position, stop)
    else:
        for i in range(position, stop):
            while ends[item] <= i:
                item += 1
            copy_bytes(target + i * size, source + item * size, size)


cdef void _spread_rows(Spread job, const int64_t[::1] ends, int64_t begin, int64_t end) noexcept nogil:
    cdef int64_t count = ends.shape[0], width = ends[count - 1], size = job.item_bytes, row
    for row in range(begin // width, (end - 1) // width + 1):
        _spread_row(
            job.target + row * width * size, job.source + row * count * size, ends, size,
            max(begin - row * width, 0), min(end - row * width, width),
        )


cdef void _spread(int64_t begin, int64_t end, Spread job) noexcept nogil:
    _spread_rows(job, job.ends, begin, end)


cdef int repeat_items(
    char* target, const char* source, int64_t rows, const int64_t[::1] ends, int64_t item_bytes
) except -1:
    """Item i of each source row fills its target row up to `ends[i]`. The target has elements."""
    cdef Spread job = Spread()
    job.target, job.source, job.ends, job.item_bytes = target, source, ends, item_bytes
    run_task(<Task>_spread, <void*>job, rows * ends[ends.shape[0] - 1], 2 * item_bytes + 4)
    return 0
