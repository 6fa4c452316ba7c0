/* A CPython in this process. Every symbol is looked up by name, so that one library serves every version. */
#ifndef CTENSOR_START_PYTHON_H
#define CTENSOR_START_PYTHON_H

#include "start.h"

/* A list of functions is a macro of X(result, name, parameters...). These two take its rows. */
#define PYTHON_DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
#define PYTHON_FIND(result, name, ...) \
    if (!(*(void **)&api->name = python_symbol(python, #name))) return fail(problem, "it lacks " #name);

#define PYTHON_FUNCTIONS(X)                         \
    X(int, Py_IsInitialized, void)                  \
    X(void *, PyEval_SaveThread, void)              \
    X(int, PyGILState_Ensure, void)                 \
    X(void, PyGILState_Release, int)                \
    X(void *, PyImport_ImportModule, const char *)  \
    X(void *, PyCapsule_Import, const char *, int)  \
    X(void, PyErr_Fetch, void **, void **, void **) \
    X(void, PyErr_Clear, void)                      \
    X(void *, PyObject_Str, void *)                 \
    X(const char *, PyUnicode_AsUTF8, void *)       \
    X(void, Py_DecRef, void *)                      \
    X(void *, PyObject_CallMethod, void *, const char *, const char *, ...)

typedef struct python_api {
    void *library;
    bool is_bundled;
    PYTHON_FUNCTIONS(PYTHON_DECLARE)
} python_api;

void *python_symbol(const python_api *python, const char *name);

bool python_find_running(bool bundled, python_api *api);

bool python_load(const char *library, bool bundled, python_api *api, ct_message *problem);

typedef bool python_initializer(const python_api *api, const char *path, ct_message *problem);

/* Runs `initialize` on Python's main thread, and then releases the GIL. A failure is final. */
bool python_initialize(const python_api *api, python_initializer *initialize, const char *path,
                       ct_message *problem);

/* Moves the current exception's text into `problem`, and gives false. */
bool python_take_exception(const python_api *api, ct_message *problem);

const ct_table *python_import_table(const python_api *api, ct_message *problem);

#endif
