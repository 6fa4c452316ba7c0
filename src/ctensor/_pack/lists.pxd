# lists.h. Declarations only: there is no module to import.

from cpython.object cimport PyObject


cdef extern from "ctensor/_pack/lists.h":
    ctypedef struct ListLock "ct_list_lock":
        pass

    void lock_list "ct_lock_list"(ListLock* lock, object sequence)
    void unlock_list "ct_unlock_list"(ListLock* lock)
    object item_at "ct_item_at"(object sequence, Py_ssize_t position)
    Py_ssize_t length_of "Py_SIZE"(object sequence)
    PyObject** items_of "PySequence_Fast_ITEMS"(object sequence)  # of a tuple, or of a locked list
