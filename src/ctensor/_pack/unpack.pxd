from ctensor._runtime.layout cimport View


cdef list as_lists(const View* view)
