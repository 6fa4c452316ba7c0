#include "gate.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <time.h>

enum {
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
    char *message;
    block *scratch;
} self;

static pthread_key_t death_notice;
static _Atomic int calls_inside;
static _Atomic int64_t shut_at; /* in milliseconds; zero while the gate is open */

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

/* Sleeps a moment, and tells whether the gate was shut less than `seconds` ago. */
static bool pause_within(int seconds) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return milliseconds() - shut_at < seconds * 1000;
}

static void pass_out(void) {
    self.depth--;
    calls_inside--;
}

static bool pass_in(void) {
    /* Counting comes before looking, and ct_shut_gate does the reverse, so one always sees the other. */
    calls_inside++;
    self.depth++;
    if (!shut_at || ((self.shut_the_gate || self.depth > 1) && Py_IsInitialized())) return true;
    pass_out();
    return false;
}

static void clean_up_after_thread(void *unused) {
    (void)unused;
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
    free(self.message);
    self.message = NULL;
}

static void clean_up_at_death(void) { pthread_setspecific(death_notice, &self); }

static void forget_other_threads(void) { calls_inside = self.depth; }

/* The destructors of libraries run next, and BLAS frees the buffers of a product in progress. */
static void shut_gate_at_process_exit(void) { ct_shut_gate(PATIENCE_AT_PROCESS_EXIT); }

bool ct_threads_start(void) {
    return pthread_key_create(&death_notice, clean_up_after_thread) == 0 &&
           pthread_atfork(NULL, NULL, forget_other_threads) == 0 && atexit(shut_gate_at_process_exit) == 0;
}

bool ct_enter(PyGILState_STATE *gil) {
    if (!pass_in()) return false;
    if (!self.retained && !PyGILState_GetThisThreadState()) {
        PyGILState_Ensure(); /* never released, so the state outlives the call */
        self.retained = PyEval_SaveThread();
        clean_up_at_death();
    }
    *gil = PyGILState_Ensure();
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
    while (calls_inside > self.depth && pause_within(patience)) {
    }
}

bool ct_gate_is_shut(void) { return shut_at != 0; }

ct_status ct_fail_at_gate(void) {
    /* An exception in a background thread would abort .NET and replace the exit status. So the failure is
     * held back, and is seen only if the process lives on. */
    while (!self.shut_the_gate && pause_within(TIME_TO_EXIT)) {
    }
    return ct_fail(CT_RUNTIME_ERROR, "ctensor cannot be called any more: Python is exiting");
}

ct_status ct_fail(ct_status status, const char *message) {
    free(self.message);
    self.message = strdup(message);
    self.failed = true;
    clean_up_at_death();
    return status;
}

const char *ct_last_error(void) {
    if (self.message) return self.message;
    return self.failed ? "there was no memory for the error's message" : "";
}

void *ct_scratch(size_t size) {
    block *made = malloc(sizeof(block) + size);
    if (!made) return PyErr_NoMemory();
    made->next = self.scratch;
    self.scratch = made;
    clean_up_at_death();
    return made->bytes;
}

void ct_scratch_clear(void) {
    for (block *next; self.scratch; self.scratch = next) {
        next = self.scratch->next;
        free(self.scratch);
    }
}
