"""The loop of arange and linspace."""

from ctensor._kernels.copying.cast cimport convert
from ctensor._runtime.elements cimport FLOAT64, INT64, itemsize
from ctensor._runtime.slices cimport line, span

cdef enum:
    STAGE = 512


cdef inline void _count_whole(int64_t[::1] target, int64_t first, int64_t increment) noexcept nogil:
    cdef int64_t i
    for i in range(target.shape[0]):
        target[i] = first
        first += increment


cdef inline void _count_real(double[::1] target, double origin, double step, double position) noexcept nogil:
    cdef int i
    for i in range(<int>target.shape[0]):
        target[i] = origin + step * (position + i)


cdef void write_ramp(int64_t begin, int64_t end, void* context) noexcept nogil:
    cdef const Ramp* ramp = <const Ramp*>context
    cdef char[:] elements = line(ramp.data, ramp.count, itemsize(ramp.code))
    cdef int64_t staged[STAGE]
    cdef int64_t turn = ramp.count // 2 if ramp.from_both_ends else ramp.count
    cdef int count, code = INT64 if ramp.whole else FLOAT64
    cdef char* target
    cdef char* counted
    while begin < end:
        count = min((min(end, turn) if begin < turn else end) - begin, <int64_t>STAGE)
        target = &elements[begin]
        counted = target if ramp.code == code else <char*>staged
        if ramp.whole:
            _count_whole(span(<int64_t*>counted, count), ramp.first + begin * ramp.increment, ramp.increment)
        elif begin < turn:
            _count_real(span(<double*>counted, count), ramp.start, ramp.step, begin)
        else:
            _count_real(span(<double*>counted, count), ramp.end, ramp.step, begin - (ramp.count - 1))
        if counted != target:
            convert(target, ramp.code, counted, code, count)
        begin += count
