"""Checks, copies and numbers segments: runs of items, each with a start and a length."""

cimport cython
from libc.stdint cimport INT64_MAX

from ctensor._kernels.copying.move cimport copy_bytes
from ctensor._runtime.elements cimport prefetch
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport allocate
from ctensor._runtime.threads cimport run_task

cdef enum:
    WORK_PER_SEGMENT = 32
    PREFETCHED_SEGMENTS = 4


cdef object new_vector(int64_t count, int code, bint zeroed=True):
    """A tensor, to be held as a memoryview."""
    cdef View view
    view.rank, view.code, view.sizes[0] = 1, code, count
    return allocate(&view, zeroed)


cdef int64_t measure_segments(
    int64_t[::1] starts, int64_t[::1] lengths, const int64_t[::1] begins, const int64_t[::1] ends,
    int64_t size, int64_t* total,
) noexcept nogil:
    """Copy bounds, and return how many lie within `size` items. `total` stops at INT64_MAX.

    The first that does not lie within them ends the copy, and keeps its end in `lengths`.
    """
    cdef int64_t segment, added = 0
    for segment in range(begins.shape[0]):
        starts[segment], lengths[segment] = begins[segment], ends[segment]
        if not 0 <= starts[segment] <= lengths[segment] <= size:
            return segment
        lengths[segment] -= starts[segment]
        added += min(lengths[segment], INT64_MAX - added)
    total[0] = added
    return begins.shape[0]


@cython.final
cdef class _Copy:
    cdef uint8_t[::1] target
    cdef const uint8_t[::1] source
    cdef const int64_t[::1] target_starts, source_starts, lengths
    cdef int64_t item_bytes

    cdef inline void run(self, int64_t begin, int64_t end) noexcept nogil:
        cdef int64_t segment, size = self.item_bytes
        for segment in range(begin, end):
            if segment + PREFETCHED_SEGMENTS < end:
                prefetch(&self.source[0] + self.source_starts[segment + PREFETCHED_SEGMENTS] * size)
            if self.lengths[segment]:
                copy_bytes(
                    <char*>&self.target[self.target_starts[segment] * size],
                    <const char*>&self.source[self.source_starts[segment] * size],
                    self.lengths[segment] * size,
                )


cdef void _copy(int64_t begin, int64_t end, void* job) noexcept nogil:
    (<_Copy>job).run(begin, end)


cdef int copy_segments(
    uint8_t[::1] target, const int64_t[::1] target_starts, const uint8_t[::1] source,
    const int64_t[::1] source_starts, const int64_t[::1] lengths, int64_t item_bytes,
) except -1:
    cdef _Copy job = _Copy()
    cdef int64_t count = lengths.shape[0]
    job.target, job.target_starts = target, target_starts
    job.source, job.source_starts = source, source_starts
    job.lengths, job.item_bytes = lengths, item_bytes
    if count and source.shape[0] and target.shape[0]:
        run_task(_copy, <void*>job, count, 2 * (target.shape[0] // count) + WORK_PER_SEGMENT)
    return 0


@cython.final
cdef class _Numbering:
    cdef int64_t[::1] target
    cdef const int64_t[::1] starts, lengths
    cdef bint by_segment

    cdef inline void run(self, int64_t begin, int64_t end) noexcept nogil:
        cdef int64_t[::1] target = self.target
        cdef int64_t segment, start, item, first, step = not self.by_segment
        for segment in range(begin, end):
            start, first = self.starts[segment], segment if self.by_segment else 0
            for item in range(self.lengths[segment]):
                target[start + item] = first + (item if step else 0)


cdef void _number(int64_t begin, int64_t end, void* job) noexcept nogil:
    (<_Numbering>job).run(begin, end)


cdef int number_segments(
    int64_t[::1] target, const int64_t[::1] starts, const int64_t[::1] lengths, bint by_segment
) except -1:
    """Give each item its position in its segment, or the number of that segment."""
    cdef _Numbering job = _Numbering()
    cdef int64_t count = lengths.shape[0]
    job.target, job.starts, job.lengths, job.by_segment = target, starts, lengths, by_segment
    if count:
        run_task(_number, <void*>job, count, 8 * (target.shape[0] // count) + WORK_PER_SEGMENT)
    return 0
