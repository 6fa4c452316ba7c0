#include "installed.h"

#include <stdlib.h>

#include "common.h"

enum { EXIT_PATIENCE_MILLISECONDS = 2000 };

/* Prints a zero byte, then three zero-ended texts: the paths of libpython and of the executable, and ctensor's
 * version. If the import fails, the first is empty and the last is the cause. Any other output is a problem. */
static char LOCATE[] =
    "import sys\n"
    "sys.path[:] = filter(None, sys.path)\n" /* an embedded Python does not search the current folder either */
    "import os, sysconfig\n"
    "if sys.version_info < (3, 11):\n"
    "    sys.exit('it is version %d.%d' % sys.version_info[:2])\n"
    "def answer(library):\n"
    "    try:\n"
    "        version = __import__('ctensor').__version__\n"
    "    except Exception as error:\n"
    "        library, version = '', error\n"
    "    os.write(1, os.fsencode('\\0%s\\0%s\\0%s\\0' % (library, sys.executable, version)))\n"
    "    os._exit(0)\n"
    "if os.name == 'nt':\n"
    "    import _winapi\n"
    "    answer(_winapi.GetModuleFileName(sys.dllhandle))\n"
    "setting = sysconfig.get_config_var\n"
    "stem = 'libpython' + setting('LDVERSION')\n"
    "for folder in setting('LIBDIR'), os.path.join(sys.base_prefix, 'lib'):\n"
    "    for suffix in '.so.1.0', '.so', '.dylib':\n"
    "        library = os.path.join(folder, stem + suffix)\n"
    "        if os.path.isfile(library):\n"
    "            answer(library)\n"
    "sys.exit('it has no shared library; install the package %s, or build it with --enable-shared' % stem)\n";

/* The leading fields of these structs are the same in every version since 3.8, and the rest has room. */
typedef struct {
    int _config_init, parse_argv, isolated, use_environment, configure_locale;
    int rest[64];
} PyPreConfig;

typedef struct {
    int _config_init, isolated, use_environment, dev_mode, install_signal_handlers, use_hash_seed;
    unsigned long hash_seed;
    int faulthandler;
    void *rest[512];
} PyConfig;

typedef struct {
    int _type;
    const char *func, *err_msg;
    int exitcode;
} PyStatus;

#define CONFIG_FUNCTIONS(X)                                                \
    X(void, PyPreConfig_InitPythonConfig, PyPreConfig *)                   \
    X(PyStatus, Py_PreInitialize, const PyPreConfig *)                     \
    X(void, PyConfig_InitPythonConfig, PyConfig *)                         \
    X(PyStatus, PyConfig_SetBytesArgv, PyConfig *, size_t, const char **)  \
    X(PyStatus, Py_InitializeFromConfig, const PyConfig *)                 \
    X(void, PyConfig_Clear, PyConfig *)

static char started[PATH_SIZE];

static bool initialize(const python_api *python, const char *executable, ct_message *problem) {
    struct {
        CONFIG_FUNCTIONS(PYTHON_DECLARE)
    } functions, *api = &functions;
    CONFIG_FUNCTIONS(PYTHON_FIND)

    /* The locale and the signals belong to the host, which crashes under faulthandler. */
    PyPreConfig early;
    api->PyPreConfig_InitPythonConfig(&early);
    early.configure_locale = 0;
    PyStatus status = api->Py_PreInitialize(&early);

    PyConfig config;
    api->PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = 0;
    config.faulthandler = 0;
    /* Python finds its virtual environment from argv[0]. */
    if (!status._type) status = api->PyConfig_SetBytesArgv(&config, 1, &executable);
    if (!status._type) status = api->Py_InitializeFromConfig(&config);
    api->PyConfig_Clear(&config);
    return !status._type || fail(problem, "%s; check PYTHONHOME", status.err_msg ? status.err_msg : "it exited");
}

bool installed_lacks_package(const char *name, const char *cause, ct_message *problem) {
    return fail(problem, "%s cannot import ctensor (%s); install the package there with pip", name, cause);
}

bool installed_is_another_version(const char *name, const char *version, const ct_host *host, ct_message *problem) {
    return fail(problem,
                "%s is version %s, but the Python package is version %s in %s; use the file that "
                "`python -m ctensor %s` prints",
                host->library, CTENSOR_VERSION, version, name, host->command);
}

static const char *next_text(const char *text, const char *end) { return text < end ? text + strlen(text) + 1 : end; }

/* A Python cannot leave a process again, and would stand in the way of the next choice and of other plug-ins. So it
 * first shows in a process of its own that it will serve. */
bool installed_start(const char *command, const ct_host *host, python_api *python, ct_message *problem) {
    size_t length;
    char *output = system_output_of((char *[]){(char *)command, "-c", LOCATE, NULL}, &length);
    if (!output) return fail(problem, "%s cannot be run: %s", command, system_error().text);

    /* A wrapper script may have printed before the answer. */
    const char *end = output + length, *library = next_text(output, end);
    const char *executable = next_text(library, end), *version = next_text(executable, end);
    if (version >= end) {
        while (length && strchr("\r\n", output[length - 1])) output[--length] = 0;
        fail(problem, "%s did not start: %s", command, *output ? output : "it does not answer as Python does");
    } else if (!*library) {
        installed_lacks_package(executable, version, problem);
    } else if (strcmp(version, CTENSOR_VERSION)) {
        installed_is_another_version(executable, version, host, problem);
    } else if (python_load(library, false, python, problem) &&
               python_initialize(python, initialize, executable, problem)) {
        snprintf(started, sizeof started, "%s", executable);
    } else {
        fail(problem, "%s did not start: %s", command, problem->text);
    }
    free(output);
    return *started;
}

const char *installed_executable(void) { return *started ? started : NULL; }

/* The wait is brief, since another thread may hold the GIL in a long call. The table registered its own exit
 * function earlier, so that one runs later. */
void installed_flush_at_exit(const ct_table *table) {
    system_run_at_exit(table->prepare_exit, EXIT_PATIENCE_MILLISECONDS);
}
