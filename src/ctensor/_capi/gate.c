#include "gate.h"

#include <stddef.h>

#include "ctensor/_runtime/counter.h"
#include "ctensor/_runtime/ownership.h"
#include "ctensor/_runtime/system.h"
#include "slots.h"

enum {
    CT_LANGUAGES = CT_CSHARP + 1,
    PATIENCE_AT_PROCESS_EXIT = 2, /* seconds */
    TIME_TO_EXIT = 5,             /* seconds from shutting the gate until the process should be gone */
};

typedef struct block {
    struct block *next;
    max_align_t bytes[];
} block;

static _Thread_local struct {
    PyThreadState *retained; /* making one for each call would cost ten times the call */
    int depth;               /* of calls inside the gate */
    bool shut_the_gate;
    bool failed;
    bool is_cleaned_up_at_death;
    char *messages[CT_LANGUAGES];
    ct_share calls_inside; /* never held, so that counting is a fence */
    block *scratch;
} self;

static ct_counter calls_inside;
static PyObject *idle_function;
static _Atomic int64_t shut_at; /* in milliseconds; zero while the gate is open */

static int64_t milliseconds(void) { return ct_nanoseconds() / 1000000; }

/* Sleeps a moment, and tells whether the gate was shut less than `seconds` ago. */
static bool pause_within(int seconds) {
    ct_sleep(1);
    return milliseconds() - shut_at < seconds * 1000;
}

static void pass_out(void) {
    self.depth--;
    ct_count(&calls_inside, &self.calls_inside, -1);
}

static bool pass_in(void) {
    /* Counting comes before looking, and ct_shut_gate does the reverse, so one always sees the other. */
    ct_count(&calls_inside, &self.calls_inside, 1);
    self.depth++;
    if (!shut_at || ((self.shut_the_gate || self.depth > 1) && Py_IsInitialized())) return true;
    pass_out();
    return false;
}

static void forget_messages(void) {
    for (int language = 0; language < CT_LANGUAGES; language++) free(self.messages[language]);
    memset(self.messages, 0, sizeof self.messages);
}

#ifdef Py_GIL_DISABLED
/* Without the GIL a state has free lists, which leak unless it is the current one while it is cleared.
 * It can be that only while Python still knows the thread. */
static void drop_state(void) {
    if (!self.retained || self.depth || !pass_in()) return;
    if (PyGILState_GetThisThreadState() == self.retained && !PyThreadState_GetUnchecked()) {
        PyEval_RestoreThread(self.retained);
        PyThreadState_Clear(self.retained);
        PyThreadState_DeleteCurrent();
        self.retained = NULL;
    }
    pass_out();
}

static void drop_state_at_death(void) { ct_ahead_of_thread_exit(drop_state); }
#else
static void drop_state(void) {}
static void drop_state_at_death(void) {}
#endif

static void clean_up_after_thread(void) {
    drop_state();
    if (self.retained && pass_in()) {
        /* Python's own thread-local may be gone by now. Then this makes a second state, for the moment. */
        PyGILState_STATE gil = PyGILState_Ensure();
        PyThreadState_Clear(self.retained);
        PyGILState_Release(gil);
        PyThreadState_Delete(self.retained);
        pass_out();
    }
    self.retained = NULL;
    ct_scratch_clear();
    self.is_cleaned_up_at_death = false;
    ct_slots_leave_to_others();
    forget_messages();
}

void ct_clean_up_at_death(void) {
    if (!self.is_cleaned_up_at_death) self.is_cleaned_up_at_death = ct_at_thread_exit(clean_up_after_thread);
}

static void forget_other_threads(void) {
    memset(&calls_inside, 0, sizeof calls_inside);
    ct_count(&calls_inside, &self.calls_inside, self.depth);
    ct_slots_unlock_in_child();
}

/* The destructors of libraries run next, and BLAS frees the buffers of a product in progress. */
static void shut_gate_at_process_exit(void) { ct_shut_gate(PATIENCE_AT_PROCESS_EXIT); }

bool ct_gate_open(PyObject *does_nothing) {
    idle_function = Py_NewRef(does_nothing);
    return ct_at_fork(ct_slots_lock, ct_slots_unlock, forget_other_threads) &&
           ct_at_process_exit(shut_gate_at_process_exit);
}

/* The interpreter does it when it starts on a function. */
static void do_pending_work(void) {
    PyObject *none = PyObject_CallNoArgs(idle_function);
    if (!none && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
    if (!none) PyErr_Clear();
}

bool ct_enter(PyGILState_STATE *gil) {
    if (!pass_in()) return false;
    if (!self.retained && !PyGILState_GetThisThreadState()) {
        PyGILState_Ensure(); /* never released, so the state outlives the call */
        self.retained = PyEval_SaveThread();
        drop_state_at_death();
    }
    ct_clean_up_at_death();
    *gil = PyGILState_Ensure();
    if (ct_has_pending_work()) do_pending_work();
    return true;
}

void ct_leave(PyGILState_STATE gil) {
    PyGILState_Release(gil);
    pass_out();
}

void ct_shut_gate(int patience) {
    if (shut_at) return;
    self.shut_the_gate = true;
    shut_at = milliseconds();
    while (ct_total(&calls_inside) > self.depth && pause_within(patience)) {
    }
}

int ct_is_inside_gate(void) { return self.depth > 0; }

bool ct_gate_is_shut(void) { return shut_at != 0; }

ct_status ct_fail_at_gate(void) {
    /* An exception in a background thread would abort .NET and replace the exit status. So the failure is
     * held back, and is seen only if the process lives on. */
    while (!self.shut_the_gate && pause_within(TIME_TO_EXIT)) {
    }
    return ct_fail(CT_RUNTIME_ERROR, "ctensor cannot be called any more: Python is exiting");
}

ct_status ct_fail(ct_status status, const char *message) {
    forget_messages();
    ct_reword(CT_PYTHON, message);
    self.failed = true;
    ct_clean_up_at_death();
    return status;
}

void ct_reword(ct_language language, const char *message) { self.messages[language] = strdup(message); }

const char *ct_last_error_in(ct_language language) {
    if (language >= 0 && language < CT_LANGUAGES && self.messages[language]) return self.messages[language];
    if (self.messages[CT_PYTHON]) return self.messages[CT_PYTHON];
    return self.failed ? "there was no memory for the error's message" : "";
}

void *ct_scratch(size_t size) {
    block *made = malloc(sizeof(block) + size);
    if (!made) return PyErr_NoMemory();
    made->next = self.scratch;
    self.scratch = made;
    ct_clean_up_at_death();
    return made->bytes;
}

void ct_scratch_clear(void) {
    for (block *next; self.scratch; self.scratch = next) {
        next = self.scratch->next;
        free(self.scratch);
    }
}
