from ctensor._kernels.reductions.reducer cimport Lanes


cdef void cumulate_lanes(Lanes lanes) noexcept nogil
