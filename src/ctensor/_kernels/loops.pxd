# A kernel keeps its loops in a table by dtype, where a gap is an error. Inline only: there is no module.

from ctensor._runtime.elements cimport traits_of


cdef extern from "Python.h":
    void* PyExc_TypeError
    void* PyErr_Format(void* kind, const char* format, ...) except NULL


cdef inline int refuse_dtype(int code, const char* work) except -1:
    PyErr_Format(PyExc_TypeError, "%s has no loop for %s; cast it first", work, traits_of(code).name)


cdef inline void* find_loop(void** loops, int code, const char* work) except NULL:
    if loops[code] == NULL:
        refuse_dtype(code, work)
    return loops[code]
