#include "python.h"

#include "common.h"

void *python_symbol(const python_api *python, const char *name) {
    char whole[256];
    snprintf(whole, sizeof whole, "%s%s", python->is_bundled ? BUNDLED_PREFIX : "", name);
    return system_symbol(python->library, whole);
}

static bool find_functions(python_api *api, ct_message *problem) {
    const python_api *python = api;
    PYTHON_FUNCTIONS(PYTHON_FIND)
    return true;
}

static bool is_running(void *library, void *context) {
    ct_message absence;
    python_api *api = context;
    api->library = library;
    return find_functions(api, &absence) && api->Py_IsInitialized();
}

bool python_find_running(bool bundled, python_api *api) {
    api->is_bundled = bundled;
    return system_find_python(bundled, is_running, api);
}

bool python_load(const char *library, bool bundled, python_api *api, ct_message *problem) {
    api->is_bundled = bundled;
    return system_load_python(library, &api->library, problem) && find_functions(api, problem);
}

/* One for an installed Python and one for the bundled: neither can be started again after it failed half way. */
static struct {
    const python_api *api;
    python_initializer *initialize;
    const char *path;
    enum { UNTRIED, STARTED, FAILED } outcome;
    ct_message problem;
} attempts[2], *attempt;

/* A collection stops every thread, and ctensor's calls leave no cycles. This only bounds those of other code. */
static void collect_seldom(const python_api *api) {
    void *collector = api->PyImport_ImportModule("gc");
    api->Py_DecRef(collector ? api->PyObject_CallMethod(collector, "set_threshold", "i", 100000) : NULL);
    api->Py_DecRef(collector);
    api->PyErr_Clear();
}

static void make_attempt(void) {
    bool started = attempt->initialize(attempt->api, attempt->path, &attempt->problem);
    if (started) {
        collect_seldom(attempt->api);
        attempt->api->PyEval_SaveThread();
    }
    attempt->outcome = started ? STARTED : FAILED;
}

/* Python's main thread must outlive every call, which no thread of the host is sure to do. */
bool python_initialize(const python_api *api, python_initializer *initialize, const char *path,
                       ct_message *problem) {
    attempt = &attempts[api->is_bundled];
    attempt->api = api, attempt->initialize = initialize, attempt->path = path;
    if (attempt->outcome == UNTRIED && !system_run_on_lasting_thread(make_attempt)) {
        return fail_to("start", "a thread", problem);
    }
    return attempt->outcome == STARTED || fail(problem, "%s", attempt->problem.text);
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
