from ctensor._kernels.reducer cimport Lanes


cdef void cumulate_lanes(Lanes lanes) noexcept nogil
