#define _GNU_SOURCE
#include "python.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "common.h"

void *python_symbol(const char *prefix, const char *name) {
    char whole[256];
    snprintf(whole, sizeof whole, "%s%s", prefix, name);
    return dlsym(RTLD_DEFAULT, whole);
}

static bool find_functions(const char *prefix, python_api *api, ct_message *problem) {
    PYTHON_FUNCTIONS(PYTHON_FIND)
    return true;
}

bool python_find_running(const char *prefix, python_api *api) {
    ct_message absence;
    return find_functions(prefix, api, &absence) && api->Py_IsInitialized();
}

bool python_load(const char *library, const char *prefix, python_api *api, ct_message *problem) {
    /* Global, because extension modules look for Python's symbols in the process. */
    if (!dlopen(library, RTLD_NOW | RTLD_GLOBAL)) return fail(problem, "%s", dlerror());
    return find_functions(prefix, api, problem);
}

/* The one attempt: Python cannot be started again after it failed half way. */
static struct {
    const python_api *api;
    python_initializer *initialize;
    const char *path;
    enum { UNTRIED, STARTED, FAILED } outcome;
    ct_message problem;
} attempt;

static pthread_mutex_t attempt_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t attempt_ended = PTHREAD_COND_INITIALIZER;

/* Python's main thread must outlive every call, which no thread of the host is sure to do. */
static void *run_main_thread(void *unused) {
    pthread_mutex_lock(&attempt_lock);
    bool started = attempt.initialize(attempt.api, attempt.path, &attempt.problem);
    if (started) {
        attempt.api->PyGC_Disable(); /* a collection stops every thread, and ctensor's calls leave no cycles */
        attempt.api->PyEval_SaveThread();
    }
    attempt.outcome = started ? STARTED : FAILED;
    pthread_cond_signal(&attempt_ended);
    pthread_mutex_unlock(&attempt_lock);
    while (true) pause();
    return unused;
}

bool python_initialize(const python_api *api, python_initializer *initialize, const char *path,
                       ct_message *problem) {
    pthread_t main_thread;
    pthread_mutex_lock(&attempt_lock);
    attempt.api = api, attempt.initialize = initialize, attempt.path = path;
    int error = attempt.outcome == UNTRIED ? pthread_create(&main_thread, NULL, run_main_thread, NULL) : 0;
    while (!error && attempt.outcome == UNTRIED) pthread_cond_wait(&attempt_ended, &attempt_lock);
    pthread_mutex_unlock(&attempt_lock);
    return attempt.outcome == STARTED || fail(problem, "%s", error ? strerror(error) : attempt.problem.text);
}

bool python_take_exception(const python_api *api, ct_message *problem) {
    void *type, *value, *traceback;
    api->PyErr_Fetch(&type, &value, &traceback);
    void *text = value ? api->PyObject_Str(value) : NULL;
    const char *utf8 = text ? api->PyUnicode_AsUTF8(text) : NULL;
    fail(problem, "%s", utf8 ? utf8 : "the cause is unknown");
    api->PyErr_Clear();
    api->Py_DecRef(text);
    api->Py_DecRef(type);
    api->Py_DecRef(value);
    api->Py_DecRef(traceback);
    return false;
}

const ct_table *python_import_table(const python_api *api, ct_message *problem) {
    int gil = api->PyGILState_Ensure();
    /* PyCapsule_Import alone would hide why an import failed. */
    void *package = api->PyImport_ImportModule("ctensor");
    const ct_table *table = package ? api->PyCapsule_Import(CT_CAPSULE_NAME, 0) : NULL;
    if (!table) python_take_exception(api, problem);
    api->Py_DecRef(package);
    api->PyGILState_Release(gil);
    return table;
}
