from libc.stdint cimport int64_t

from ctensor._runtime.layout cimport View


cdef int64_t copy_checked(View* target, View* source) noexcept
cdef object misfit_error(str place, const View* source, int64_t position, int code)
cdef str indices_of(const View* view, int64_t position)
