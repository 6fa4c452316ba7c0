"""The attention mask of a pack: for each place, which places of its packed row it may look at."""

from ctensor._engine.scalars cimport Scalar, require_scalar, store_scalar
from ctensor._pack.fill cimport Filler, fill_bytes, prepare_filler
from ctensor._runtime.elements cimport itemsize
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport allocate
from ctensor._runtime.threads cimport run_task

cdef struct Job:
    char* mask
    const int64_t* positions  # 0 where a source row starts, and on padding
    int64_t length
    int size
    bint causal
    Filler inside
    Filler outside


cdef void _write_lines(int64_t begin, int64_t end, void* context) noexcept nogil:
    """A line for each place of the flattened pack."""
    cdef const Job* job = <Job*>context
    cdef int64_t place, column, first, past = 0, length = job.length, size = job.size
    cdef char* line
    for place in range(begin, end):
        column = place % length
        first = max(column - job.positions[place], 0)
        if job.causal or first == column or place == begin:
            past = column + 1
            while not job.causal and past < length and job.positions[place - column + past]:
                past += 1
        past = max(past, column + 1)
        line = job.mask + place * length * size
        fill_bytes(&job.outside, line, first * size)
        fill_bytes(&job.inside, line + first * size, (past - first) * size)
        fill_bytes(&job.outside, line + past * size, (length - past) * size)


cdef int _prepare(Filler* filler, object number, int code) except -1:
    cdef Scalar scalar
    cdef int64_t element
    require_scalar(number, &scalar, "the mask's value")
    store_scalar(&scalar, <char*>&element, code)
    prepare_filler(filler, <char*>&element, itemsize(code))
    return 0


cdef TensorBase square_mask(
    TensorBase positions, int64_t rows, int64_t length, bint causal, int code, object inside, object outside
):
    """`positions` is contiguous, and no other thread has it."""
    cdef View view
    cdef Job job
    view.rank, view.code = 4, code
    view.sizes[0], view.sizes[1], view.sizes[2], view.sizes[3] = rows, 1, length, length
    cdef TensorBase mask = allocate(&view)
    job.mask, job.positions = view.data, <int64_t*>positions.data
    job.length, job.size, job.causal = length, itemsize(code), causal
    _prepare(&job.inside, inside, code)
    _prepare(&job.outside, outside, code)
    run_task(_write_lines, &job, rows * length, length * job.size)
    return mask
