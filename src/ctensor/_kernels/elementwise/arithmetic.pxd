from ctensor._runtime.elements cimport Kernel


# NULL for a dtype that has no loop.
cdef Kernel arithmetic(int code) noexcept nogil
