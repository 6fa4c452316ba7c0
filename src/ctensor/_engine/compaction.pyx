"""What a mask selects, in row-major order: counted in chunks, then gathered chunk by chunk in parallel."""

cimport cython
from libc.stdint cimport int64_t, uint8_t

from ctensor._engine.copying cimport Temporaries, make_contiguous
from ctensor._engine.vectors cimport new_vector
from ctensor._kernels.indexing.masks cimport compact, count_true, list_true
from ctensor._runtime.elements cimport BOOL, INT64, MAX_DIMS, itemsize
from ctensor._runtime.layout cimport copy_layout, numel
from ctensor._runtime.tensor cimport allocate
from ctensor._runtime.threads cimport Task, run_task

cdef enum:
    CHUNK = 16384


@cython.final
cdef class Job:
    cdef const View* mask
    cdef int64_t count
    cdef int64_t[::1] starts  # of each chunk in the result, and its end
    cdef const char* source  # NULL for positions
    cdef char* target
    cdef int size
    cdef int columns  # 1, or the rank for coordinates


cdef void _count_chunks(int64_t begin, int64_t end, Job job) noexcept nogil:
    cdef int64_t chunk
    for chunk in range(begin, end):
        job.starts[chunk + 1] = count_true(
            <uint8_t*>job.mask.data + chunk * CHUNK, min(job.count - chunk * CHUNK, <int64_t>CHUNK)
        )


cdef void _spell_out(int64_t* rows, const int64_t* positions, int64_t count, const View* mask) noexcept nogil:
    """Positions become coordinates. They may lie at the end of `rows`: each is read before it is hit."""
    cdef int64_t outer[MAX_DIMS]
    cdef int64_t i, position, rest, line_start = 0, line_end = 0
    cdef int axis, last = mask.rank - 1
    for i in range(count):
        position = positions[i]
        if not line_start <= position < line_end:
            rest = position // mask.sizes[last]
            line_start = rest * mask.sizes[last]
            line_end = line_start + mask.sizes[last]
            for axis in range(last - 1, 0, -1):
                outer[axis], rest = rest % mask.sizes[axis], rest // mask.sizes[axis]
            outer[0] = rest
        rows[0] = outer[0]
        for axis in range(1, last):
            rows[axis] = outer[axis]
        rows[last] = position - line_start
        rows += mask.rank


cdef void _fill_chunks(int64_t begin, int64_t end, Job job) noexcept nogil:
    cdef int64_t chunk, first, count, room
    cdef const uint8_t* mask
    cdef char* target
    cdef int64_t* positions
    for chunk in range(begin, end):
        first, room = chunk * CHUNK, job.starts[chunk + 1] - job.starts[chunk]
        mask, count = <uint8_t*>job.mask.data + first, min(job.count - first, <int64_t>CHUNK)
        target = job.target + job.starts[chunk] * job.size * job.columns
        if job.source != NULL:
            compact(target, room, job.source + first * job.size, mask, count, job.size)
            continue
        positions = <int64_t*>target + room * (job.columns - 1)
        list_true(positions, room, first, mask, count)
        if job.columns > 1:
            _spell_out(<int64_t*>target, positions, room, job.mask)


cdef TensorBase _select(const View* given, const char* source, int code, bint coordinates):
    cdef View mask, result
    cdef Job job = Job()
    cdef Temporaries held = Temporaries()
    copy_layout(&mask, given)
    make_contiguous(&mask, BOOL, held)
    job.mask, job.count, job.source, job.size = &mask, numel(&mask), source, itemsize(code)
    job.columns = mask.rank if coordinates else 1
    cdef int64_t chunks = (job.count + CHUNK - 1) // CHUNK, chunk
    job.starts = new_vector(chunks + 1, INT64)
    job.starts[0] = 0
    run_task(<Task>_count_chunks, <void*>job, chunks, min(job.count, <int64_t>CHUNK) + 1)
    for chunk in range(chunks):
        job.starts[chunk + 1] += job.starts[chunk]
    result.code, result.rank = code, 1 + coordinates
    result.sizes[0], result.sizes[1] = job.starts[chunks], job.columns
    cdef TensorBase selected = allocate(&result)
    job.target = result.data
    if numel(&result):
        work = min(job.count, <int64_t>CHUNK) * (4 + job.size * job.columns)
        run_task(<Task>_fill_chunks, <void*>job, chunks, work)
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
