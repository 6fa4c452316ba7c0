"""The loop of `cdist`, which subtracts the points."""

from libc.math cimport INFINITY

from ctensor._kernels.elementwise.formula cimport fabs, multiply_add, pow, sqrt
from ctensor._kernels.loops cimport find_loop
from ctensor._kernels.reductions.reducer cimport further
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, FLOAT64, Block, real_t

cdef enum:
    PANEL_BYTES = 128 * 1024  # of the others: they stay in the second-level cache while the points pass
    MOST_POINTS = 256  # of the others, at a time
    ANY_POWER = -1
    LARGEST = -2

ctypedef void (*Loop)(char* first, const Block* block, const Distances* job) noexcept nogil


cdef inline void _measure_group(
    real_t* out, int64_t count, const real_t* point, const real_t* others, const Distances* job, int kind
) noexcept nogil:
    """`kind` is the power 0, 1 or 2, or one of the constants."""
    cdef real_t totals[MOST_POINTS]
    cdef real_t p = <real_t>job.p, coordinate, gap
    cdef int64_t stride = padded(job.count), width = count if kind == ANY_POWER else padded(count), k, i
    for i in range(width):
        totals[i] = 0
    for k in range(job.length):
        coordinate = point[k]
        for i in range(width):
            gap = coordinate - others[k * stride + i]
            if kind == 2:
                totals[i] = multiply_add(gap, gap, totals[i])
            elif kind == LARGEST:
                totals[i] = further[real_t](totals[i], <real_t>fabs(gap), True)
            elif kind == ANY_POWER:
                totals[i] += <real_t>pow(fabs(gap), p)
            else:
                totals[i] += <real_t>fabs(gap) if kind == 1 else <real_t>(gap != 0)
    for i in range(width if kind == 2 else 0):
        totals[i] = sqrt(totals[i])
    for i in range(count):
        out[i] = <real_t>pow(totals[i], 1 / p) if kind == ANY_POWER else totals[i]


cdef void _measure_row(
    real_t* out, const real_t* point, const real_t* others, const Distances* job, int64_t start, int64_t end
) noexcept nogil:
    cdef int64_t count
    while start < end:
        count = min(end - start, <int64_t>MOST_POINTS)
        if job.p == 2:
            _measure_group(out + start, count, point, others + start, job, 2)
        elif job.p == 1:
            _measure_group(out + start, count, point, others + start, job, 1)
        elif job.p == 0:
            _measure_group(out + start, count, point, others + start, job, 0)
        elif job.p == INFINITY:
            _measure_group(out + start, count, point, others + start, job, LARGEST)
        else:
            _measure_group(out + start, count, point, others + start, job, ANY_POWER)
        start += count


cdef void _measure(real_t* first, const Block* block, const Distances* job) noexcept nogil:
    cdef int64_t groups = PANEL_BYTES // (MOST_POINTS * sizeof(real_t) * max(job.length, 1))
    cdef int64_t panel = max(groups, 1) * MOST_POINTS, row, start, i
    for row in range(block.rows):
        start = 0
        while start < job.count:
            for i in range(block.width):
                _measure_row(
                    <real_t*>(<char*>first + row * block.row_step[0] + i * block.step[0]),
                    <const real_t*>(block.data[1] + row * block.row_step[1] + i * block.step[1]),
                    <const real_t*>(block.data[2] + row * block.row_step[2] + i * block.step[2]),
                    job, start, min(start + panel, job.count),
                )
            start += panel


cdef void* LOOPS[CODE_COUNT]
LOOPS[FLOAT32], LOOPS[FLOAT64] = <void*>_measure[float], <void*>_measure[double]


cdef void _run(const Block* block, void* distances) noexcept nogil:
    (<Loop>LOOPS[(<Distances*>distances).code])(block.data[0], block, <Distances*>distances)


cdef BlockLoop distances_loop(int code) except NULL:
    """A position of its block is a row of the result, a point, and the matrix of the others."""
    find_loop(LOOPS, code, "cdist")
    return _run
