from ctensor._runtime.elements cimport Kernel


# NULL for a dtype that has no loop.
cdef Kernel division(int code) noexcept nogil
