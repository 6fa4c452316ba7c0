"""The loop of arange and linspace."""

from ctensor._kernels.copying.cast cimport convert
from ctensor._runtime.elements cimport FLOAT64, INT64, itemsize

cdef enum:
    STAGE = 512


cdef inline void _count_whole(int64_t* target, int64_t first, int64_t increment, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        target[i] = first
        first += increment


cdef inline void _count_real(
    double* target, double origin, double step, double position, int count
) noexcept nogil:
    cdef int i
    for i in range(count):
        target[i] = origin + step * (position + i)


cdef void write_ramp(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Ramp* ramp = <const Ramp*>context
    cdef int64_t staged[STAGE]
    cdef int64_t turn = ramp.count // 2 if ramp.from_both_ends else ramp.count
    cdef int count, code = INT64 if ramp.whole else FLOAT64
    cdef char* target
    cdef char* counted
    while begin < end:
        count = min((min(end, turn) if begin < turn else end) - begin, <int64_t>STAGE)
        target = ramp.data + begin * itemsize(ramp.code)
        counted = target if ramp.code == code else <char*>staged
        if ramp.whole:
            _count_whole(<int64_t*>counted, ramp.first + begin * ramp.increment, ramp.increment, count)
        elif begin < turn:
            _count_real(<double*>counted, ramp.start, ramp.step, begin, count)
        else:
            _count_real(<double*>counted, ramp.end, ramp.step, begin - (ramp.count - 1), count)
        if counted != target:
            convert(target, ramp.code, counted, code, count)
        begin += count
