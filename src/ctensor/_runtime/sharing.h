/* What lets threads share objects without the GIL. */
#ifndef CT_SHARING_H
#define CT_SHARING_H

#include <Python.h>

#ifdef Py_GIL_DISABLED
#define CT_FREE_THREADED 1
#else
#define CT_FREE_THREADED 0
#endif

/* A sequence lock. Its count is odd during a write; a reader writes nothing, and reads again if the count moved. */
static inline unsigned ct_begin_reading(const unsigned *count) {
    return __atomic_load_n(count, __ATOMIC_ACQUIRE) & ~1u;
}

static inline int ct_was_disturbed(const unsigned *count, unsigned at_start) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return __atomic_load_n(count, __ATOMIC_RELAXED) != at_start;
}

static inline void ct_begin_writing(unsigned *count) {
    while (__atomic_fetch_or(count, 1, __ATOMIC_ACQ_REL) & 1) continue;
}

static inline void ct_end_writing(unsigned *count) { __atomic_fetch_add(count, 1, __ATOMIC_RELEASE); }

#define CT_LOAD(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define CT_STORE(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)

/* For an object that lives as long as the process: threads then no longer fight over its reference count.
 * CPython takes so high a count to mean immortal, if the calling thread made the object. */
static inline void ct_make_immortal(PyObject *object) {
#if CT_FREE_THREADED
    if (_Py_IsOwnedByCurrentThread(object)) Py_SET_REFCNT(object, PY_SSIZE_T_MAX);
#endif
    (void)object;
}

#endif
