from ctensor._runtime.layout cimport View


cdef int fill_where(View* target, View* mask, const View* value) except -1
