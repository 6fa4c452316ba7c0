/* Reads lists and tuples in place, also while another thread changes them. */
#ifndef CT_LISTS_H
#define CT_LISTS_H

#include <Python.h>

/* While a list is locked, its items stay where they are. No Python code may run meanwhile. */
#ifdef Py_GIL_DISABLED
typedef PyCriticalSection ct_list_lock;
#define ct_lock_list PyCriticalSection_Begin
#define ct_unlock_list PyCriticalSection_End
#else
typedef char ct_list_lock;
#define ct_lock_list(lock, list) (void)(lock)
#define ct_unlock_list(lock) (void)(lock)
#endif

/* A new reference; to NotImplemented, if the list has become too short. */
static inline PyObject *ct_item_at(PyObject *sequence, Py_ssize_t position) {
#ifdef Py_GIL_DISABLED
    if (PyList_Check(sequence)) {
        PyObject *item = PyList_GetItemRef(sequence, position);
        return item ? item : (PyErr_Clear(), Py_NotImplemented);
    }
#endif
    return Py_NewRef(position < Py_SIZE(sequence) ? PySequence_Fast_ITEMS(sequence)[position] : Py_NotImplemented);
}

#endif
