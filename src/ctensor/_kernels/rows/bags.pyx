"""`embedding_bag`: adds up rows of a table in registers, with no gathered copy."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t

from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.indexing.flags cimport raise_flag
from ctensor._kernels.reductions.reducer cimport further
from ctensor._kernels.rows.segments cimport run_segments
from ctensor._runtime.elements cimport FLOAT32, LINE_BYTES, itemsize, prefetch, real_t
from ctensor._runtime.slices cimport span, spans


cdef extern from "ctensor/_kernels/elementwise/elementary.h" nogil:
    double multiply_add "ct_multiply_add"(double a, double b, double c)  # in the precision of `a`

cdef enum:
    COLUMNS = 64  # that are pooled at a time
    BLOCK = 128  # rows that are added in their own precision
    AHEAD = 32  # ids whose rows are asked for early

ctypedef fused id_t:
    int32_t
    int64_t

# A plain sum of 16, 32 or 64 columns stays in registers. A type of as many bits makes that a constant.
ctypedef fused width_t:
    uint8_t  # any number of columns, of any dtype, and any pooling
    uint16_t
    uint32_t
    uint64_t


cdef inline int64_t _pool_block(
    real_t* block, const id_t* first_id, Bags* job, int64_t begin, int64_t end, int64_t column, width_t width
) noexcept nogil:
    """Returns how many rows it took."""
    cdef bint is_plain = width_t is not uint8_t, is_max = not is_plain and job.pooling == MAX
    cdef int columns = 8 * sizeof(width_t) if is_plain else width, c
    cdef int64_t size = sizeof(real_t) if is_plain else itemsize(job.code), step = job.row_step
    cdef const char[:, ::1] table = spans(job.table + column * size, job.table_rows, step, columns * size)
    cdef const id_t[::1] ids = span(first_id, job.bounds.total)
    cdef const real_t[::1] weights = span(<const real_t*>job.weights, ids.shape[0])
    cdef int64_t i, row, taken = end - begin, skipped = job.skipped_id, last = ids.shape[0] - 1
    cdef bint is_weighted = job.weights != NULL, has_stray_id = False
    cdef int64_t lead = AHEAD if columns > 16 else 2 * AHEAD  # narrow rows take less time each
    cdef uintptr_t first = <uintptr_t>job.table + column * size, ahead
    cdef real_t pooled[COLUMNS]
    cdef real_t widened[COLUMNS]
    cdef const real_t* items
    cdef real_t weight
    for c in range(columns):
        pooled[c] = <real_t>-INFINITY if is_max else 0
    for i in range(begin, end):
        ahead = first + <uintptr_t>ids[min(i + lead, last)] * step
        for c in range((columns * size + LINE_BYTES - 1) // LINE_BYTES):
            prefetch(<const void*>(ahead + c * LINE_BYTES))
        row = (<const volatile id_t*>&ids[i])[0]
        if <uint64_t>row >= <uint64_t>table.shape[0] or row == skipped:
            has_stray_id |= <uint64_t>row >= <uint64_t>table.shape[0]
            taken -= 1
            continue
        items, weight = <const real_t*>&table[row, 0], weights[i] if is_weighted else 1
        if size != sizeof(real_t):
            convert(<char*>widened, FLOAT32, <const char*>items, job.code, columns)
            items = widened
        for c in range(columns if is_max else 0):
            pooled[c] = further[real_t](pooled[c], items[c], True)
        for c in range(0 if is_max else columns):
            pooled[c] = <real_t>multiply_add(items[c], weight, pooled[c])
    for c in range(columns):
        block[c] = pooled[c]
    if has_stray_id:
        raise_flag(&job.has_stray_id)
    return taken


cdef inline void _pool_bag(
    real_t* block, const id_t* ids, Bags* job, int64_t segment, int64_t column, width_t width
) noexcept nogil:
    cdef double totals[COLUMNS]
    cdef int64_t begin = job.bounds.begins[segment], end = job.bounds.ends[segment], taken = 0
    cdef int columns = width if width_t is uint8_t else 8 * sizeof(width_t), c
    if end - begin <= BLOCK or job.pooling == MAX:
        taken = _pool_block(block, ids, job, begin, end, column, width)
    else:
        for c in range(columns):
            totals[c] = 0
        while begin < end:
            taken += _pool_block(block, ids, job, begin, min(begin + BLOCK, end), column, width)
            for c in range(columns):
                totals[c] += block[c]
            begin += BLOCK
        for c in range(columns):
            block[c] = <real_t>totals[c]
    cdef char* results = job.results + (segment * job.width + column) * itemsize(job.code)
    cdef bint is_narrow = itemsize(job.code) != sizeof(real_t)
    cdef real_t[::1] pooled = span(block if is_narrow else <real_t*>results, columns)
    cdef real_t share = <real_t>1 / taken if job.pooling == MEAN and taken else 1
    for c in range(columns):
        pooled[c] = block[c] * share if taken else 0
    if is_narrow:
        convert(results, job.code, <char*>block, FLOAT32, columns)


cdef void _pool(real_t* block, const id_t* ids, Bags* job, int64_t begin, int64_t end) noexcept nogil:
    cdef bint is_plain = job.pooling != MAX and itemsize(job.code) == sizeof(real_t)
    cdef int64_t segment, column, columns
    for segment in range(begin, end):
        column = 0
        while column < job.width:
            columns = min(job.width - column, <int64_t>COLUMNS)
            if is_plain and columns == 64 and real_t is float:
                _pool_bag[real_t, id_t, uint64_t](block, ids, job, segment, column, 64)
            elif is_plain and columns >= 32:
                columns = 32
                _pool_bag[real_t, id_t, uint32_t](block, ids, job, segment, column, 32)
            elif is_plain and columns >= 16:
                columns = 16
                _pool_bag[real_t, id_t, uint16_t](block, ids, job, segment, column, 16)
            else:
                _pool_bag[real_t, id_t, uint8_t](block, ids, job, segment, column, columns)
            column += columns


cdef void _run(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef Bags* job = <Bags*>context
    cdef double block[COLUMNS]
    if itemsize(job.code) == 8 and job.id_size == 8:
        _pool(<double*>block, <const int64_t*>job.ids, job, begin, end)
    elif itemsize(job.code) == 8:
        _pool(<double*>block, <const int32_t*>job.ids, job, begin, end)
    elif job.id_size == 8:
        _pool(<float*>block, <const int64_t*>job.ids, job, begin, end)
    else:
        _pool(<float*>block, <const int32_t*>job.ids, job, begin, end)


cdef void pool_bags(Bags* job) noexcept:
    run_segments(_run, job, job.bounds, job.width * itemsize(job.code))
