/* The objects that handles name. A handle is a slot's index and generation, so a stale one finds nothing. */
#ifndef CT_SLOTS_H
#define CT_SLOTS_H

#include <Python.h>
#include <stdbool.h>

#include "bare.h"
#include "ctensor.h"

typedef struct ct_content {
    PyObject *_Atomic object; /* NULL until Python needs what is bare. It then owns the memory */
    struct ct_content *batch; /* where not NULL, this only stands for the values of that one */
    ct_bare bare;
} ct_content;

/* From a thread that is attached to Python, and so holds the GIL if there is one. */

ct_handle ct_slots_open(PyObject *object); /* zero, with MemoryError set, if there is no room */
PyObject *ct_slots_find(ct_handle handle); /* a new reference; NULL unless the handle is open, or with an error */
void ct_slots_sweep(void);                 /* drops the objects that are neither open nor pinned */

/* Gives bare content its object, unless another thread came first. */
bool ct_slots_clothe(ct_content *content, PyObject *object);

/* From any thread. `close` and `unpin` tell whether they left that thread something to sweep. */

bool ct_slots_close(ct_handle handle);
ct_content *ct_slots_pin(ct_handle handle); /* NULL unless the handle is open */
bool ct_slots_unpin(ct_handle handle);
int64_t ct_slots_open_count(void);
void ct_slots_leave_to_others(void); /* for a thread that ends, or may not sweep */
void ct_slots_lock(void);            /* around a fork */
void ct_slots_unlock(void);
void ct_slots_unlock_in_child(void);

/* As a pin, with one locked instruction and not two. A thread that closes the handle may wait for its end, so a visit
 * must be brief, and must run no Python code. */
typedef struct {
    ct_content *content; /* NULL unless the handle is open; there is then nothing to end */
    ct_handle pinned;    /* where another thread is visiting too; else zero */
} ct_visit;

ct_visit ct_slots_visit(ct_handle handle);
bool ct_slots_end_visit(ct_visit visit); /* tells what `unpin` does */

/* The object of pinned or visited content, borrowed; NULL while it is bare. */
PyObject *ct_slots_object_in(ct_content *content);

/* Room in the slot that this thread opens next, or NULL. Once it is filled, `open_bare` must follow at once. */
ct_bare *ct_slots_next_bare(void);
ct_handle ct_slots_open_bare(void);

ct_handle ct_slots_open_values(ct_content *batch); /* takes over its pin; zero if there is no room */

#endif
