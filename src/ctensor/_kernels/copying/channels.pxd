from ctensor._runtime.elements cimport Block


cdef void widen_channels(const Block* block, void* unused) noexcept nogil
