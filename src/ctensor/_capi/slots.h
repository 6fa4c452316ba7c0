/* The objects that handles name. A handle is a slot's index and generation, so a stale one finds nothing. */
#ifndef CT_SLOTS_H
#define CT_SLOTS_H

#include <Python.h>
#include <stdbool.h>

#include "ctensor.h"

/* From a thread that is attached to Python, and so holds the GIL if there is one. */

ct_handle ct_slots_open(PyObject *object); /* zero, with MemoryError set, if there is no room */
PyObject *ct_slots_find(ct_handle handle); /* a new reference; NULL unless the handle is open */
void ct_slots_sweep(void);                 /* drops the objects that are neither open nor pinned */

/* From any thread. `close` and `unpin` tell whether they left that thread something to sweep. */

bool ct_slots_close(ct_handle handle);
PyObject *ct_slots_pin(ct_handle handle); /* NULL unless the handle is open */
bool ct_slots_unpin(ct_handle handle);
int64_t ct_slots_open_count(void);
void ct_slots_leave_to_others(void); /* for a thread that ends, or may not sweep */
void ct_slots_lock(void);            /* around a fork */
void ct_slots_unlock(void);

/* Entering Python costs more than a small copy. So a few of a thread's dead may wait for a later sweep, if
 * `hollow` can free their memory without it; and the last of those can be given a new handle. */

bool ct_slots_can_wait(int (*hollow)(PyObject *object));
PyObject *ct_slots_last_hollow(void); /* or NULL */
ct_handle ct_slots_reopen_last(void);

#endif
