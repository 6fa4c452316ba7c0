"""Runs the loops of dense reductions and scans on each segment, so that results are as accurate as theirs."""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.reductions.reducer cimport MOST_LANES, CacheLine, Lanes, State, Tile, TileLoop
from ctensor._kernels.rows.segments cimport run_segments
from ctensor._runtime.elements cimport BOOL, FLOAT32, FLOAT64, INT64, NO_CODE, UINT8, itemsize
from ctensor._runtime.slices cimport span, spans


cdef extern from "ctensor/_kernels/rows/segment_sums.h" nogil:
    enum:
        PAIR_BYTES "CT_PAIR_BYTES"

    int64_t sum_bytes "ct_sum_byte_segment"(const uint8_t* run, int64_t count, bint counts)
    # These choose their form by the type of `run`.
    double sum_reals "ct_sum_segment"(const void* run, int64_t count)
    int64_t sum_integers "ct_sum_segment"(const void* run, int64_t count)

cdef enum:
    SHORT_SUM = 1024  # as many as the dense loop adds in their own precision


cdef inline void _divide(
    const Reduction* job, double[::1] totals, const int64_t[::1] lengths, int64_t lanes
) noexcept nogil:
    cdef int64_t segment, lane
    cdef double divisor
    for segment in range(lengths.shape[0]):
        divisor = lengths[segment] - job.correction
        for lane in range(segment * lanes, (segment + 1) * lanes):
            totals[lane] /= divisor if divisor > 0 else 0
    for lane in range(totals.shape[0] if job.takes_root else 0):
        totals[lane] = sqrt(totals[lane])


cdef void _reduce_tile(
    const Reduction* job, int64_t first, int64_t count, int64_t column, int64_t lanes
) noexcept nogil:
    """Some columns of one segment, or all columns of several: results that are adjacent."""
    cdef CacheLine values[MOST_LANES >> 3]
    cdef CacheLine extras[MOST_LANES >> 3]
    cdef int64_t measured[MOST_LANES]
    cdef int64_t[::1] lengths = span(&measured[0], count)
    cdef const int64_t[::1] begins = span(job.bounds.begins + first, count)
    cdef const int64_t[::1] ends = span(job.bounds.ends + first, count)
    cdef const Reducer* reducer = &job.reducer
    cdef int64_t size = itemsize(reducer.input_code), row_bytes = job.width * size, segment, lane
    cdef const char[:, ::1] items = spans(job.items, job.item_count, row_bytes, row_bytes)
    cdef int64_t values_step = lanes * itemsize(reducer.values_code)
    cdef int64_t extras_step = lanes * itemsize(reducer.extras_code)
    cdef TileLoop loop = reducer.along if job.width == 1 else reducer.across
    cdef int summed = reducer.input_code if job.is_sum and job.width == 1 else NO_CODE
    cdef const char* run
    cdef State state
    cdef bint has_empty = False
    memset(values, 0, count * values_step)
    memset(extras, 0, count * extras_step)
    for segment in range(count):
        lengths[segment] = ends[segment] - begins[segment]
        if lengths[segment] == 0:
            has_empty = True
            continue
        run = &items[ends[segment] - 1, column * size] - (lengths[segment] - 1) * row_bytes
        if summed == FLOAT32 and lengths[segment] <= SHORT_SUM:
            (<double*>values)[segment] = sum_reals(<const float*>run, lengths[segment])
        elif summed == FLOAT64 and lengths[segment] <= SHORT_SUM:
            (<double*>values)[segment] = sum_reals(<const double*>run, lengths[segment])
        elif summed == INT64:
            (<int64_t*>values)[segment] = sum_integers(<const int64_t*>run, lengths[segment])
        elif (summed == BOOL or summed == UINT8) and ends[segment] >= PAIR_BYTES:
            (<int64_t*>values)[segment] = sum_bytes(<const uint8_t*>run, lengths[segment], summed == BOOL)
        else:
            state = State(<char*>values + segment * values_step, <char*>extras + segment * extras_step)
            loop(run, state, Tile(job.width, lanes, lengths[segment], 0))
    if reducer.finish != NULL:
        reducer.finish(State(&values[0], &extras[0]), count * lanes, 1)
    if job.divides:
        _divide(job, span(<double*>values, count * lanes), lengths, lanes)
    size = itemsize(job.code)
    cdef char* results = job.results + (first * job.width + column) * size
    if job.gives_extras:
        convert(results, job.code, <char*>extras, reducer.extras_code, count * lanes)
    else:
        convert(results, job.code, <char*>values, reducer.values_code, count * lanes)
    for segment in range(count if has_empty else 0):
        for lane in range(0 if lengths[segment] else lanes):
            memcpy(results + (segment * lanes + lane) * size, &job.of_nothing, size)


cdef void _reduce(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Reduction* job = <const Reduction*>context
    cdef int64_t together = max(MOST_LANES // job.width, 1), column
    while begin < end:
        column = 0
        while column < job.width:
            _reduce_tile(
                job, begin, min(together, end - begin), column, min(job.width - column, <int64_t>MOST_LANES)
            )
            column += MOST_LANES
        begin += together


cdef void reduce_segments(const Reduction* job) noexcept:
    cdef int64_t element_work = itemsize(job.reducer.input_code) + job.reducer.extra_work
    if job.width:
        run_segments(_reduce, <void*>job, job.bounds, job.width * element_work)


cdef void _scan(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Scan* job = <const Scan*>context
    cdef int64_t size = itemsize(job.code), row_bytes = job.width * size, segment, start, length, column
    cdef char[:, ::1] target = spans(job.target, job.item_count, row_bytes, row_bytes)
    cdef const char[:, ::1] source = spans(job.source, job.item_count, row_bytes, row_bytes)
    cdef const int64_t[::1] offsets = span(job.bounds.begins, end + 1)
    if job.width == 1:
        job.loop(Lanes(job.target, job.source, job.code, end - begin, 0, 1, &offsets[begin]))
        return
    for segment in range(begin, end):
        start, length, column = offsets[segment], offsets[segment + 1] - offsets[segment], 0
        while length and column < job.width:
            job.loop(Lanes(
                &target[start, column * size], &source[start, column * size], job.code,
                min(job.width - column, <int64_t>MOST_LANES), length, job.width, NULL,
            ))
            column += MOST_LANES


cdef void scan_segments(const Scan* job, int work) noexcept:
    """`work` is what an element costs, in times its size."""
    run_segments(_scan, <void*>job, job.bounds, job.width * itemsize(job.code) * work)
