"""The driver that shares segments among threads, and the loops that copy and number them."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._kernels.copying.move cimport copy_bytes, move_block
from ctensor._runtime.elements cimport prefetch, word_t
from ctensor._runtime.slices cimport line, span
from ctensor._runtime.threads cimport run_task

cdef enum:
    WORK_PER_SEGMENT = 96  # mostly that of a loop whose end the CPU cannot foresee
    PREFETCHED_SEGMENTS = 8

cdef struct Drive:
    Task task
    void* job
    const Bounds* bounds
    int64_t extra_items  # that each segment counts for

cdef struct Copy:
    const Items* target
    const Items* source
    const int64_t* places
    const Bounds* bounds

cdef struct Count:
    int64_t* target
    int64_t size
    const int64_t* places
    const Bounds* bounds
    Numbering numbering


cdef int64_t _first_from(const Drive* drive, int64_t item) noexcept nogil:
    cdef const int64_t[::1] begins = span(drive.bounds.begins, drive.bounds.count)
    cdef int64_t low = 0, high = begins.shape[0], middle
    while low < high:
        middle = low + (high - low) // 2
        if begins[middle] + middle * drive.extra_items < item:
            low = middle + 1
        else:
            high = middle
    return low


cdef void _run_items(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Drive* drive = <const Drive*>context
    drive.task(_first_from(drive, begin), _first_from(drive, end), drive.job)


cdef void run_segments(Task task, void* job, const Bounds* bounds, int64_t item_work) noexcept:
    """Calls `task` on ranges of segments. Where those lie end to end, each range has about as many items."""
    cdef Drive drive = Drive(task, job, bounds, WORK_PER_SEGMENT // max(item_work, 1) + 1)
    if bounds.count > 1 and bounds.ends == bounds.begins + 1:
        run_task(_run_items, &drive, bounds.total + bounds.count * drive.extra_items, max(item_work, 1))
    elif bounds.count:
        run_task(task, job, bounds.count, bounds.total // bounds.count * item_work + WORK_PER_SEGMENT)


cdef inline void _copy_words(word_t* first, const Copy* job, int64_t begin, int64_t end) noexcept nogil:
    """Items of one element. The usual steps have loops of their own, which become vector code."""
    cdef word_t[::1] target = span(first, job.target.count)
    cdef const word_t[:] source = line(<const word_t*>job.source.data, job.source.count, job.source.item_step)
    cdef const word_t[::1] adjacent = span(<const word_t*>job.source.data, job.source.count)
    cdef int64_t segment, start, place, length, i, step = job.bounds.step
    cdef word_t repeated
    for segment in range(begin, end):
        start, place = job.bounds.begins[segment], job.places[segment]
        length = job.bounds.ends[segment] - start
        if step == 0:
            repeated = source[start]
            for i in range(length):
                target[place + i] = repeated
        elif step == -1 and job.source.item_step == sizeof(word_t):
            for i in range(length):
                target[place + i] = adjacent[start - i]
        else:
            for i in range(length):
                target[place + i] = source[start + i * step]


cdef inline void _copy_runs(const Copy* job, int64_t begin, int64_t end) noexcept nogil:
    cdef int64_t size = job.source.item_step, segment, start, nbytes, place
    cdef char[::1] target = span(job.target.data, job.target.count * size)
    cdef const char[::1] source = span(job.source.data, job.source.count * size)
    cdef const int64_t[::1] begins = span(job.bounds.begins, end), ends = span(job.bounds.ends, end)
    cdef const int64_t[::1] places = span(job.places, end)
    for segment in range(begin, end):
        if segment + PREFETCHED_SEGMENTS < end:
            prefetch(job.source.data + begins[segment + PREFETCHED_SEGMENTS] * size)
        start, place = begins[segment] * size, places[segment] * size
        nbytes = ends[segment] * size - start
        if nbytes:
            copy_bytes(
                &target[place + nbytes - 1] - (nbytes - 1), &source[start + nbytes - 1] - (nbytes - 1), nbytes
            )


cdef void _copy(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Copy* job = <const Copy*>context
    cdef const Items* source = job.source
    cdef int64_t segment, start, length, step = job.bounds.step
    if step == 1 and source.element_step == source.size and source.item_step == job.target.item_step:
        _copy_runs(job, begin, end)
    elif source.width > 1:
        for segment in range(begin, end):
            start = job.bounds.begins[segment]
            length = job.bounds.ends[segment] - start
            if length:
                move_block(
                    job.target.data + job.places[segment] * job.target.item_step, source.size,
                    job.target.item_step, source.data + start * source.item_step, source.element_step,
                    source.item_step * (step if length > 1 else 1), source.width, length, source.size,
                )
    elif source.size == 1:
        _copy_words(<uint8_t*>job.target.data, job, begin, end)
    elif source.size == 2:
        _copy_words(<uint16_t*>job.target.data, job, begin, end)
    elif source.size == 4:
        _copy_words(<uint32_t*>job.target.data, job, begin, end)
    else:
        _copy_words(<uint64_t*>job.target.data, job, begin, end)


cdef void copy_segments(
    const Items* target, const int64_t* places, const Items* source, const Bounds* bounds
) noexcept:
    """Segment `i` goes to item `places[i]` of the target, which is contiguous."""
    cdef Copy job = Copy(target, source, places, bounds)
    if bounds.total and source.width:
        run_segments(_copy, &job, bounds, 2 * target.item_step)


cdef void _number(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Count* job = <const Count*>context
    cdef int64_t[::1] target = span(job.target, job.size)
    cdef int64_t segment, start, place, number, i, step = job.numbering != NUMBER_OF_SEGMENT
    if job.numbering == PLACE_IN_BUFFER:
        step = job.bounds.step
    for segment in range(begin, end):
        start, place = job.bounds.begins[segment], job.places[segment]
        number = start if job.numbering == PLACE_IN_BUFFER else 0 if step else segment
        for i in range(job.bounds.ends[segment] - start):
            target[place + i] = number
            number += step


cdef void number_segments(
    int64_t* target, int64_t size, const int64_t* places, const Bounds* bounds, Numbering numbering
) noexcept:
    """A number for each item of segment `i`, from `target[places[i]]` on."""
    cdef Count job = Count(target, size, places, bounds, numbering)
    run_segments(_number, &job, bounds, 8)
