from ctensor._engine.copying cimport Temporaries
from ctensor._kernels.copying.shuffle cimport Columns
from ctensor._runtime.layout cimport View


cdef bint has_narrow_rows(const View* target, const View* source) noexcept
cdef bint has_scattered_rows(const View* view) noexcept
cdef int gather_rows(View* source, const View* target, Temporaries held) except -1
cdef void copy_columns(const View* target, const View* source, Columns* columns) noexcept
cdef void copy_rearranged(View* target, View* source) noexcept
