from ctensor._kernels.reductions.reducer cimport LanesLoop, Reducer


cdef Reducer logsumexp_reducer(int code) except *
cdef LanesLoop softmax_loop(int code) except NULL
cdef LanesLoop log_softmax_loop(int code) except NULL
