/* Without the GIL, CPython counts the references of an object's maker apart from those of other threads. An
 * object that another thread lets go is then freed only when its maker next runs bytecode, which a host's
 * thread may never do. */
#ifndef CT_OWNERSHIP_H
#define CT_OWNERSHIP_H

#include <Python.h>

/* No public call does the jobs below, so they use CPython's private fields. */
#if defined(Py_GIL_DISABLED) && PY_MINOR_VERSION != 14
#error "Without the GIL, ctensor needs CPython 3.14. For another version, check ownership.h against its object.c."
#endif

/* Makes whichever thread drops the last reference free the object at once. Never for an object that a user may hold:
 * NumPy, for one, will not resize an array that no thread owns. */
static inline void ct_disown(PyObject *object) {
#ifdef Py_GIL_DISABLED
    if (!_Py_IsOwnedByCurrentThread(object)) return;
    /* These are the steps of Py_INCREF on another thread, and of Py_DECREF on this one. */
    _Py_atomic_add_ssize(&object->ob_ref_shared, (Py_ssize_t)object->ob_ref_local << _Py_REF_SHARED_SHIFT);
    _Py_atomic_store_uint32_relaxed(&object->ob_ref_local, 0);
    _Py_MergeZeroLocalRefcount(object);
#endif
    (void)object;
}

/* The same with no locked instruction, for an object that this thread has just made and no other can reach. */
static inline void ct_disown_new(PyObject *object) {
#ifdef Py_GIL_DISABLED
    object->ob_ref_shared = _Py_REF_SHARED((Py_ssize_t)object->ob_ref_local, _Py_REF_MERGED);
    object->ob_ref_local = 0;
    object->ob_tid = 0;
#endif
    (void)object;
}

/* Whether the interpreter has work for this thread, such as objects that others have let go. */
static inline int ct_has_pending_work(void) {
#ifdef Py_GIL_DISABLED
    return (_Py_atomic_load_uintptr_relaxed(&PyThreadState_Get()->eval_breaker) & 0xff) != 0;
#else
    return 0;
#endif
}

#endif
