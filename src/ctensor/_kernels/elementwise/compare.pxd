from ctensor._runtime.elements cimport Kernel


# NULL for a dtype that has no loop.
cdef Kernel comparison(int code) noexcept nogil
cdef Kernel logic(int code) noexcept nogil
cdef Kernel bitwise(int code) noexcept nogil
