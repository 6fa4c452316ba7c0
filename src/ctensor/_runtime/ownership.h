/* Without the GIL, CPython counts the references of an object's maker apart from those of other threads. An
 * object that another thread lets go is then freed only when its maker next runs bytecode, which a host's
 * thread may never do. */
#ifndef CT_OWNERSHIP_H
#define CT_OWNERSHIP_H

#include <Python.h>

/* Makes whichever thread drops the last reference free the object at once. */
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

/* Whether the caller, which need not be attached to Python, holds the only way to reach a disowned object. */
static inline int ct_is_held_alone(PyObject *object) {
#ifdef Py_GIL_DISABLED
    Py_ssize_t one = _Py_REF_SHARED(1, _Py_REF_MERGED), weak_list = Py_TYPE(object)->tp_weaklistoffset;
    if (!weak_list) return _Py_atomic_load_ssize_acquire(&object->ob_ref_shared) == one;
    /* While the count is zero, no weak reference can become a strong one. */
    if (!_Py_atomic_compare_exchange_ssize(&object->ob_ref_shared, &one, _Py_REF_MERGED)) return 0;
    int is_watched = _Py_atomic_load_ptr((char *)object + weak_list) != NULL;
    _Py_atomic_store_ssize_release(&object->ob_ref_shared, one);
    return !is_watched;
#else
    (void)object;
    return 0;
#endif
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
