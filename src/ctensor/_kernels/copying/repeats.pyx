"""Repeats each item of contiguous rows by a count of its own."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._runtime.elements cimport word_t
from ctensor._runtime.slices cimport span, spans

cdef enum:
    SHORT_RUN = 8


cdef void _spread_words(
    word_t* first, const word_t* first_source, const Repeats* job, int64_t item, int64_t position,
    int64_t stop,
) noexcept nogil:
    """Writes past the end of a run where the next overwrites it, as short runs defeat branch prediction."""
    cdef word_t[::1] target = span(first, stop)
    cdef const word_t[::1] source = span(first_source, job.count)
    cdef const int64_t[::1] ends = span(job.ends, job.count)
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


cdef inline void _spread_row(const Repeats* job, int64_t row, int64_t position, int64_t stop) noexcept nogil:
    cdef const int64_t[::1] ends = span(job.ends, job.count)
    cdef int64_t size = job.item_bytes, width = ends[job.count - 1], item = 0, high = job.count, middle, i
    cdef char* target = job.target + row * width * size
    cdef const char* source = job.source + row * job.count * size
    cdef char[:, ::1] slots = spans(target, width, size, size)
    cdef const char[:, ::1] items = spans(source, job.count, size, size)
    cdef bint aligned = (<size_t>source | <size_t>target) & (size - 1) == 0
    while item < high and position:
        middle = (item + high) // 2
        if ends[middle] <= position:
            item = middle + 1
        else:
            high = middle
    if size == 1:
        _spread_words(<uint8_t*>target, <const uint8_t*>source, job, item, position, stop)
    elif size == 2 and aligned:
        _spread_words(<uint16_t*>target, <const uint16_t*>source, job, item, position, stop)
    elif size == 4 and aligned:
        _spread_words(<uint32_t*>target, <const uint32_t*>source, job, item, position, stop)
    elif size == 8 and aligned:
        _spread_words(<uint64_t*>target, <const uint64_t*>source, job, item, position, stop)
    else:
        for i in range(position, stop):
            while ends[item] <= i:
                item += 1
            copy_bytes(&slots[i, 0], &items[item, 0], size)


cdef void repeat_items(int64_t begin, int64_t end, void* repeats) noexcept nogil:
    """Writes a range of the target's items."""
    cdef const Repeats* job = <Repeats*>repeats
    cdef int64_t width = job.ends[job.count - 1], row
    for row in range(begin // width, (end - 1) // width + 1):
        _spread_row(job, row, max(begin - row * width, 0), min(end - row * width, width))
