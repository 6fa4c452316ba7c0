"""One result for each segment of a matrix's rows, column by column. The caller has checked the segments."""

cimport cython

from ctensor._kernels.loops cimport refuse_dtype
from ctensor._kernels.reductions.reducer cimport fold, further, integer_extreme, real_extreme, wide_t
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, INT64, itemsize
from ctensor._runtime.threads cimport run_task


cdef extern from "ctensor/_kernels/rows/segment_sums.h" nogil:
    # These choose their form by the type of `run`.
    double sum_reals "ct_sum_segment"(const void* run, int64_t count)
    int64_t sum_integers "ct_sum_segment"(const void* run, int64_t count)

# Floats are added in their own precision only in short blocks, whose sums go into a double.
cdef enum:
    RUN_BLOCK = 1024
    ROW_BLOCK = 64
    COLUMNS = 512  # that are added at a time
    WORK_PER_SEGMENT = 64


cdef inline wide_t _sum_run(const wide_t* run, int64_t count, int64_t divisor) noexcept nogil:
    cdef double total = 0
    if wide_t is int64_t:
        return sum_integers(run, count)
    else:
        while count > RUN_BLOCK:
            total += fold(run, RUN_BLOCK, False)
            run, count = run + <int>RUN_BLOCK, count - RUN_BLOCK
        total += sum_reals(run, count)
        return <wide_t>(total if divisor == 1 else total / divisor)


cdef inline void _sum_columns(
    wide_t* results, double* totals, const wide_t[:, ::1] items, int64_t start, int64_t end, int64_t column,
    int64_t divisor,
) noexcept nogil:
    cdef wide_t block[COLUMNS]
    cdef int64_t count = min(items.shape[1] - column, <int64_t>COLUMNS), item, i
    for i in range(count):
        block[i], totals[i] = 0, 0
    # Memory delivers four distant rows sooner than one after the other.
    cdef int64_t part = (end - start) // 4
    for item in range(start + 4 * part, end):
        for i in range(count):
            block[i] += items[item, column + i]
    for item in range(start, start + part):
        for i in range(count):
            block[i] += (items[item, column + i] + items[item + part, column + i]) + (
                items[item + 2 * part, column + i] + items[item + 3 * part, column + i]
            )
        if wide_t is not int64_t and (item - start) % ROW_BLOCK == ROW_BLOCK - 1:
            for i in range(count):
                totals[i], block[i] = totals[i] + block[i], 0
    for i in range(count):
        if wide_t is int64_t:
            results[i] = block[i]
        else:
            results[i] = <wide_t>((totals[i] + block[i]) / divisor)


cdef inline void _extreme_columns(
    wide_t* results, const wide_t[:, ::1] items, int64_t start, int64_t end, bint highest
) noexcept nogil:
    cdef int64_t item, i, count = items.shape[1]
    for i in range(count):
        results[i] = items[start, i]
    for item in range(start + 1, end):
        for i in range(count):
            results[i] = further[wide_t](results[i], items[item, i], highest)


cdef void _reduce(
    wide_t[:, ::1] results, const wide_t[:, ::1] items, const int64_t[::1] starts, const int64_t[::1] lengths,
    Reduction reduction, int64_t begin, int64_t end,
) noexcept nogil:
    cdef int64_t segment, start, length, divisor, column
    cdef double totals[COLUMNS]
    cdef bint adds = reduction == SUM or reduction == MEAN
    for segment in range(begin, end):
        start, length = starts[segment], lengths[segment]
        divisor = length if reduction == MEAN else 1
        if adds and items.shape[1] == 1 and length:
            results[segment, 0] = _sum_run(<const wide_t*>&items[start, 0], length, divisor)
        elif adds:
            column = 0
            while column < items.shape[1]:
                _sum_columns(&results[segment, column], totals, items, start, start + length, column, divisor)
                column += COLUMNS
        elif items.shape[1] > 1:
            _extreme_columns(&results[segment, 0], items, start, start + length, reduction == HIGHEST)
        elif wide_t is int64_t:
            results[segment, 0] = integer_extreme(&items[start, 0], length, reduction == HIGHEST)
        else:
            results[segment, 0] = <wide_t>real_extreme(&items[start, 0], length, reduction == HIGHEST)


@cython.final
cdef class _Job:
    cdef float[:, ::1] float_results
    cdef const float[:, ::1] floats
    cdef double[:, ::1] double_results
    cdef const double[:, ::1] doubles
    cdef int64_t[:, ::1] integer_results
    cdef const int64_t[:, ::1] integers
    cdef const int64_t[::1] starts, lengths
    cdef Reduction reduction
    cdef int code

    cdef inline void run(self, int64_t begin, int64_t end) noexcept nogil:
        if self.code == FLOAT32:
            _reduce[float](
                self.float_results, self.floats, self.starts, self.lengths, self.reduction, begin, end
            )
        elif self.code == FLOAT64:
            _reduce[double](
                self.double_results, self.doubles, self.starts, self.lengths, self.reduction, begin, end
            )
        elif self.code == INT64:
            _reduce[int64_t](
                self.integer_results, self.integers, self.starts, self.lengths, self.reduction, begin, end
            )


cdef void _run(int64_t begin, int64_t end, void* job) noexcept nogil:
    (<_Job>job).run(begin, end)


cdef int reduce_segments(
    object results, object items, int code, const int64_t[::1] starts, const int64_t[::1] lengths,
    Reduction reduction,
) except -1:
    """Both are contiguous matrices of float32, float64 or int64, and `results` is not empty.

    Only floats have a mean, and only a sum or a mean may have empty segments.
    """
    cdef _Job job = _Job()
    cdef int64_t count = lengths.shape[0], elements = items.numel()
    job.starts, job.lengths, job.reduction, job.code = starts, lengths, reduction, code
    if code == FLOAT32:
        job.float_results, job.floats = results, items
    elif code == FLOAT64:
        job.double_results, job.doubles = results, items
    elif code == INT64:
        job.integer_results, job.integers = results, items
    else:
        refuse_dtype(code, "a reduction of rows")
    run_task(_run, <void*>job, count, elements // count * itemsize(code) + WORK_PER_SEGMENT)
    return 0
