from ctensor._kernels.reductions.reducer cimport LanesLoop


cdef LanesLoop cumsum_loop(int code) except NULL
cdef LanesLoop cumprod_loop(int code) except NULL
