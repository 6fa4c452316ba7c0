/* What each calling thread owns, and the gate through which it reaches Python. */
#ifndef CT_GATE_H
#define CT_GATE_H

#include <Python.h>
#include <stdbool.h>

#include "ctensor.h"

/* `does_nothing` is a function written in Python. */
bool ct_gate_open(PyObject *does_nothing);

/* Has what this thread holds freed when it ends. */
void ct_clean_up_at_death(void);

/* Attaches the thread to Python, which takes the GIL if there is one. Refuses once the gate is shut. */
bool ct_enter(PyGILState_STATE *gil);
void ct_leave(PyGILState_STATE gil);

/* Keeps other threads out of Python from now on, and waits some seconds for those inside. Call it without
 * the GIL, before Python finalises: that ends each thread that asks for the GIL, which no host survives. */
void ct_shut_gate(int patience);
bool ct_gate_is_shut(void);
int ct_is_inside_gate(void); /* this thread */

/* The failure of a call that `ct_enter` refused. */
ct_status ct_fail_at_gate(void);

/* Makes a copy of `message` this thread's last error, and gives `status` back. */
ct_status ct_fail(ct_status status, const char *message);
void ct_reword(ct_language language, const char *message); /* once, after `ct_fail` */
const char *ct_last_error_in(ct_language language);

/* Memory for the items of a result, which lasts until this thread's next `ct_scratch_clear`. */
void *ct_scratch(size_t size);
void ct_scratch_clear(void);

#endif
