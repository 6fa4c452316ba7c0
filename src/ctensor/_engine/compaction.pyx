# cython: wraparound=False, show_performance_hints=False
"""What a mask selects, in row-major order: counted in chunks, then gathered chunk by chunk in parallel."""

from libc.stdint cimport int64_t, uint8_t

from ctensor._engine.copying cimport Temporaries, make_contiguous
from ctensor._kernels.indexing.masks cimport compact, count_true, list_true, spell_out
from ctensor._runtime.elements cimport BOOL, INT64, itemsize
from ctensor._runtime.layout cimport copy_layout, numel
from ctensor._runtime.slices cimport span
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport allocate
from ctensor._runtime.threads cimport run_task

cdef enum:
    CHUNK = 16384


cdef struct Job:
    const View* mask
    int64_t count
    int64_t* starts  # of each chunk in the result, and its end
    int64_t chunks
    const char* source  # NULL for positions
    char* target
    int size
    int columns  # 1, or the rank for coordinates


cdef void _count_chunks(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Job* job = <Job*>context
    cdef const uint8_t[::1] mask = span(<uint8_t*>job.mask.data, job.count)
    cdef int64_t[::1] starts = span(job.starts, job.chunks + 1)
    cdef int64_t chunk
    for chunk in range(begin, end):
        starts[chunk + 1] = count_true(&mask[chunk * CHUNK], min(job.count - chunk * CHUNK, <int64_t>CHUNK))


cdef void _fill_chunks(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Job* job = <Job*>context
    cdef const uint8_t[::1] mask = span(<uint8_t*>job.mask.data, job.count)
    cdef const int64_t[::1] starts = span(job.starts, job.chunks + 1)
    cdef int64_t chunk, first, count, room
    cdef char* target
    for chunk in range(begin, end):
        first, room = chunk * CHUNK, starts[chunk + 1] - starts[chunk]
        count = min(job.count - first, <int64_t>CHUNK)
        target = job.target + starts[chunk] * job.size * job.columns
        if job.source != NULL:
            compact(target, room, job.source + first * job.size, &mask[first], count, job.size)
            continue
        list_true(<int64_t*>target + room * (job.columns - 1), room, first, &mask[first], count)
        if job.columns > 1:
            spell_out(<int64_t*>target, room, job.mask)


cdef TensorBase _select(const View* given, const char* source, int code, bint coordinates):
    cdef View mask, result
    cdef Job job
    cdef Temporaries held = Temporaries()
    copy_layout(&mask, given)
    make_contiguous(&mask, BOOL, held)
    job.mask, job.count, job.source, job.size = &mask, numel(&mask), source, itemsize(code)
    job.columns, job.chunks = mask.rank if coordinates else 1, (job.count + CHUNK - 1) // CHUNK
    cdef Storage table = allocate_storage((job.chunks + 1) * sizeof(int64_t), True)
    job.starts = <int64_t*>table.data
    cdef int64_t[::1] starts = span(job.starts, job.chunks + 1)
    cdef int64_t each = min(job.count, <int64_t>CHUNK), chunk
    run_task(_count_chunks, &job, job.chunks, each + 1)
    for chunk in range(job.chunks):
        starts[chunk + 1] += starts[chunk]
    result.code, result.rank = code, 1 + coordinates
    result.sizes[0], result.sizes[1] = starts[job.chunks], job.columns
    cdef TensorBase selected = allocate(&result)
    job.target = result.data
    if numel(&result):
        run_task(_fill_chunks, &job, job.chunks, each * (4 + job.size * job.columns))
    return selected


cdef TensorBase masked_elements(const View* source, const View* mask):
    """The two views have the same sizes."""
    cdef View elements
    cdef Temporaries held = Temporaries()
    copy_layout(&elements, source)
    make_contiguous(&elements, source.code, held)
    return _select(mask, elements.data, source.code, False)


cdef TensorBase true_positions(const View* mask):
    """The row-major position of each element that is not zero."""
    return _select(mask, NULL, INT64, False)


cdef TensorBase true_coordinates(const View* mask):
    """A row of coordinates for each element that is not zero."""
    return _select(mask, NULL, INT64, True)
