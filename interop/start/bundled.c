#include "bundled.h"

#include "common.h"
#include "pack.h"

/* What Python reads before `_ctensor_boot` can unpack each module as it is imported. */
static const char *const FIRST_FILES[] = {"lib/", "python/encodings", "python/importlib", "python/_ctensor_boot"};

static const struct {
    const char *name;
    int64_t value;
} OPTIONS[] = {
    /* The defaults already leave the environment, the locale and the signals alone. */
    {"utf8_mode", 1}, {"site_import", 0}, {"write_bytecode", 0}, {"module_search_paths_set", 1},
};

enum { METH_O = 8 };

typedef struct {
    const char *ml_name;
    void *(*ml_meth)(void *, void *);
    int ml_flags;
    const char *ml_doc;
} PyMethodDef;

#define BUNDLED_FUNCTIONS(X)                                                       \
    X(void *, PyInitConfig_Create, void)                                           \
    X(int, PyInitConfig_SetInt, void *, const char *, int64_t)                     \
    X(int, PyInitConfig_SetStr, void *, const char *, const char *)                \
    X(int, PyInitConfig_SetStrList, void *, const char *, size_t, char *const *)   \
    X(int, PyInitConfig_GetError, void *, const char **)                           \
    X(void, PyInitConfig_Free, void *)                                             \
    X(int, Py_InitializeFromInitConfig, void *)                                    \
    X(void *, PyCFunction_NewEx, PyMethodDef *, void *, void *)                    \
    X(const char *, PyUnicode_AsUTF8, void *)                                      \
    X(void *, PyErr_Format, void *, const char *, ...)                             \
    X(void *, Py_BuildValue, const char *, ...)

static struct {
    BUNDLED_FUNCTIONS(PYTHON_DECLARE)
} functions, *const api = &functions;

static pack runtime;
static void *os_error;

bool bundled_is_usable(const ct_host *host, ct_message *reason) {
    if (host->read_runtime) return system_suits_runtime(reason);
    return fail(reason, "no bundled runtime for %s was found (%s would carry it)", CTENSOR_PLATFORM, host->carrier);
}

static void *restore_for_python(void *self, void *start) {
    (void)self;
    ct_message problem;
    const char *text = api->PyUnicode_AsUTF8(start);
    if (!text) return NULL;
    if (pack_restore(&runtime, text, &problem)) return api->Py_BuildValue("");
    return api->PyErr_Format(os_error, "%s", problem.text);
}

static bool configure_and_initialize(void *config, const char *folder) {
    char modules[PATH_SIZE], executable[PATH_SIZE];
    join(modules, folder, "python");
    /* There is none. Given no name, Python would search PATH, and read the pyvenv.cfg of what it finds. */
    join(executable, folder, "lib/python");
    for (size_t i = 0; i < sizeof OPTIONS / sizeof *OPTIONS; i++) {
        if (api->PyInitConfig_SetInt(config, OPTIONS[i].name, OPTIONS[i].value)) return false;
    }
    return !(api->PyInitConfig_SetStr(config, "home", folder) ||
             api->PyInitConfig_SetStr(config, "stdio_encoding", "ctensor_streams") ||
             api->PyInitConfig_SetStr(config, "executable", executable) ||
             api->PyInitConfig_SetStrList(config, "module_search_paths", 1, (char *[]){modules}) ||
             api->Py_InitializeFromInitConfig(config));
}

static bool initialize(const python_api *python, const char *folder, ct_message *problem) {
    BUNDLED_FUNCTIONS(PYTHON_FIND)
    const char *error = "there is no memory";
    void *config = api->PyInitConfig_Create();
    bool started = config && configure_and_initialize(config, folder);
    if (config && !started) api->PyInitConfig_GetError(config, &error);
    if (!started) fail(problem, "%s", error);
    api->PyInitConfig_Free(config);
    if (!started) return false;

    os_error = *(void **)python_symbol(python, "PyExc_OSError");
    /* These objects live as long as the process. */
    static PyMethodDef definition = {"restore", restore_for_python, METH_O, NULL};
    void *boot = python->PyImport_ImportModule("_ctensor_boot");
    void *restore = boot ? api->PyCFunction_NewEx(&definition, NULL, NULL) : NULL;
    if (restore && python->PyObject_CallMethod(boot, "install", "O", restore)) return true;
    python_take_exception(python, problem);
    python->PyEval_SaveThread();
    return false;
}

bool bundled_start(const ct_host *host, python_api *python, ct_message *problem) {
    pack_close(&runtime);
    if (!pack_open(host, &runtime, problem)) return false;
    for (size_t i = 0; i < sizeof FIRST_FILES / sizeof *FIRST_FILES; i++) {
        if (!pack_restore(&runtime, FIRST_FILES[i], problem)) return false;
    }
    char library[PATH_SIZE];
    if (python_load(join(library, runtime.folder, BUNDLED_LIBRARY), true, python, problem) &&
        python_initialize(python, initialize, runtime.folder, problem)) {
        return true;
    }
    return fail(problem, "ctensor's runtime did not start: %s. If its files are damaged, delete %s.", problem->text,
                runtime.folder);
}

const ct_table *bundled_import_table(const python_api *python, ct_message *problem) {
    const ct_table *table = python_import_table(python, problem);
    if (!table) fail(problem, "ctensor did not load in its bundled runtime: %s", problem->text);
    return table;
}

bool bundled_unpack(const ct_host *host, ct_message *problem) {
    pack opened;
    if (!pack_open(host, &opened, problem)) return false;
    bool whole = pack_restore(&opened, "", problem);
    pack_close(&opened);
    return whole;
}
