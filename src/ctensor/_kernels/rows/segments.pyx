"""Copies and numbers segments."""

from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._runtime.elements cimport prefetch
from ctensor._runtime.threads cimport run_task

cdef enum:
    WORK_PER_SEGMENT = 32
    PREFETCHED_SEGMENTS = 4

cdef struct Copy:
    Items target
    Items source
    const int64_t* places
    Bounds bounds

cdef struct Numbering:
    int64_t* target
    Bounds bounds
    bint by_segment


cdef inline bint _is_dense(const Items* items) noexcept nogil:
    return items.element_step == items.size and items.item_step == items.width * items.size


cdef void _copy(int64_t first, int64_t end, void* context) noexcept nogil:
    cdef Copy job = (<Copy*>context)[0]
    cdef bint is_dense = _is_dense(&job.target) and _is_dense(&job.source)
    cdef int64_t segment, length
    cdef char* target
    cdef const char* source
    for segment in range(first, end):
        if segment + PREFETCHED_SEGMENTS < end:
            prefetch(job.source.data + job.bounds.begins[segment + PREFETCHED_SEGMENTS] * job.source.item_step)
        length = job.bounds.ends[segment] - job.bounds.begins[segment]
        target = job.target.data + job.places[segment] * job.target.item_step
        source = job.source.data + job.bounds.begins[segment] * job.source.item_step
        if is_dense:
            copy_bytes(target, source, length * job.source.item_step)
        elif length:
            move_block(
                target, job.target.element_step, job.target.item_step,
                source, job.source.element_step, job.source.item_step,
                job.source.width, length, job.source.size,
            )


cdef void copy_segments(
    const Items* target, const int64_t* places, const Items* source, const Bounds* bounds, int64_t total
) noexcept:
    cdef Copy job
    job.target, job.source, job.places, job.bounds = target[0], source[0], places, bounds[0]
    if total and source.width:
        run_task(_copy, &job, bounds.count, 2 * (total * source.width * source.size // bounds.count) + WORK_PER_SEGMENT)


cdef void _number(int64_t first, int64_t end, void* context) noexcept nogil:
    cdef Numbering job = (<Numbering*>context)[0]
    cdef int64_t segment, item, begin
    for segment in range(first, end):
        begin = job.bounds.begins[segment]
        for item in range(job.bounds.ends[segment] - begin):
            job.target[begin + item] = segment if job.by_segment else item


cdef void number_segments(int64_t* target, int64_t size, const Bounds* bounds, bint by_segment) noexcept:
    """Give each item its position in its segment, or the number of that segment."""
    cdef Numbering job
    job.target, job.bounds, job.by_segment = target, bounds[0], by_segment
    if bounds.count:
        run_task(_number, &job, bounds.count, 8 * (size // bounds.count) + WORK_PER_SEGMENT)
