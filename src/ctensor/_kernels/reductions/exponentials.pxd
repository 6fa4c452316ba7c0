from ctensor._kernels.reductions.reducer cimport Lanes, Reducer


cdef Reducer logsumexp_reducer(int code) noexcept nogil
cdef void softmax_lanes(Lanes lanes) noexcept nogil
cdef void log_softmax_lanes(Lanes lanes) noexcept nogil
