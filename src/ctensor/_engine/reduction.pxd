from libc.stdint cimport int64_t

from ctensor._engine.reduction_plan cimport Prelude
from ctensor._kernels.reductions.reducer cimport Reducer
from ctensor._runtime.layout cimport View


cdef int reduce_axes(
    const Reducer* reducer, const View* source, int64_t axes, const View* values, const View* indices,
    const Prelude* prelude=*,
) except -1
