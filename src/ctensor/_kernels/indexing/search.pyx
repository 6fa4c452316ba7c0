"""Binary search, for a group of values at a time: without branches, their loads overlap."""

from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint64_t

from ctensor._kernels.copying.rolled cimport keep_rolled
from ctensor._kernels.loops cimport find_loop
from ctensor._kernels.reductions.reducer cimport is_nan, ordered_t
from ctensor._runtime.elements cimport CODE_COUNT, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT64
from ctensor._runtime.slices cimport span, spans

cdef enum:
    GROUP = 64
    SHORT_ROW = 32

ctypedef void (*Loop)(const char* rows, const Search* job, int64_t begin, int64_t end) noexcept nogil


cdef inline void _bisect(
    const ordered_t[::1] row, const ordered_t[::1] values, int64_t[::1] places, bint after_equals
) noexcept nogil:
    """A NaN among the values is not placed rightly."""
    cdef int64_t left = row.shape[0], step, k, i
    cdef int32_t counts[GROUP]
    cdef ordered_t probed
    if left <= SHORT_ROW:  # vectors compare with all of it sooner
        for i in range(values.shape[0]):
            counts[i] = 0
        for k in range(left):
            for i in range(values.shape[0]):
                counts[i] += row[k] <= values[i] if after_equals else row[k] < values[i]
        for i in range(values.shape[0]):
            places[i] = counts[i]
        return
    for i in range(values.shape[0]):
        places[i] = 0
    while left:
        step = (left + 1) // 2
        for i in range(values.shape[0]):
            keep_rolled()  # vectors that are loaded lane by lane are slower
            probed = row[places[i] + step - 1]
            places[i] += step & -<int64_t>(probed <= values[i] if after_equals else probed < values[i])
        left -= step


cdef int64_t _first_nan(const ordered_t* first, int64_t length) noexcept nogil:
    cdef const ordered_t[::1] row = span(first, length)
    cdef int64_t low = 0, high = length
    while low < high:
        if is_nan[ordered_t](row[(low + high) // 2]):
            high = (low + high) // 2
        else:
            low = (low + high) // 2 + 1
    return low


cdef void _search(const ordered_t* first, const Search* job, int64_t begin, int64_t end) noexcept nogil:
    cdef int64_t length = job.length, total = job.row_count * job.each, count, i
    cdef const ordered_t[:, ::1] rows = spans(first, job.row_count, length * sizeof(ordered_t), length)
    cdef const ordered_t[::1] values = span(<ordered_t*>job.values, total), row
    cdef int64_t[::1] results = span(<int64_t*>job.results, total)
    cdef uint8_t[::1] truths = span(<uint8_t*>job.results, total)
    cdef int64_t places[GROUP]
    cdef Answer answer = job.answer
    cdef bint is_present, has_nan
    while begin < end:
        row, count = rows[begin // job.each], min(end - begin, job.each - begin % job.each, <int64_t>GROUP)
        if answer == AFTER_EQUALS:
            _bisect[ordered_t](row, values[begin:begin + count], span(&places[0], count), True)
        else:
            _bisect[ordered_t](row, values[begin:begin + count], span(&places[0], count), False)
        if answer == IS_PRESENT or answer == IS_ABSENT:
            for i in range(count):
                is_present = length and row[min(places[i], length - 1)] == values[begin + i]
                truths[begin + i] = is_present == (answer == IS_PRESENT)
        else:
            has_nan = False
            for i in range(count):
                results[begin + i] = places[i]
                has_nan |= is_nan[ordered_t](values[begin + i])
            for i in range(count if has_nan and length else 0):
                if is_nan[ordered_t](values[begin + i]):
                    results[begin + i] = length if answer == AFTER_EQUALS else _first_nan(&row[0], length)
        begin += count


cdef void* LOOPS[CODE_COUNT]
LOOPS[UINT8] = <void*>_search[uint8_t]
LOOPS[INT8] = <void*>_search[int8_t]
LOOPS[INT16] = <void*>_search[int16_t]
LOOPS[INT32] = <void*>_search[int32_t]
LOOPS[INT64] = <void*>_search[int64_t]
LOOPS[UINT64] = <void*>_search[uint64_t]
LOOPS[FLOAT32] = <void*>_search[float]
LOOPS[FLOAT64] = <void*>_search[double]


cdef void _run(int64_t begin, int64_t end, void* search) noexcept nogil:
    cdef const Search* job = <Search*>search
    (<Loop>LOOPS[job.code])(job.rows, job, begin, end)


cdef Task search_task(int code) except NULL:
    """It takes a range of the values."""
    find_loop(LOOPS, code, "a search")
    return _run
