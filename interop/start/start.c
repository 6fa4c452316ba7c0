/* Chooses the interpreter, and checks that its package fits the host's library. */
#include "start.h"

#include "bundled.h"
#include "common.h"
#include "installed.h"
#include "python.h"

static const ct_table *import_table(const python_api *python, const char *name, const ct_host *host,
                                    ct_message *problem) {
    const ct_table *table = python_import_table(python, problem);
    if (!table) {
        installed_lacks_package(name, problem->text, problem);
    } else if (strcmp(table->package_version, CTENSOR_VERSION) || table->size < sizeof *table) {
        installed_is_another_version(name, table->package_version, host, problem);
        return NULL;
    }
    return table;
}

/* A second attempt finds the interpreter of the first still running. */
static const ct_table *start_installed(const char *command, const ct_host *host, ct_message *problem) {
    python_api python;
    bool running = installed_executable() ? python_find_running(false, &python)
                                          : installed_start(command, host, &python, problem);
    const ct_table *table = running ? import_table(&python, installed_executable(), host, problem) : NULL;
    if (table) {
        installed_flush_at_exit(table);
    } else {
        fail(problem, "%s. Set CTENSOR_PYTHON to a Python 3.11 or later that has ctensor.", problem->text);
    }
    return table;
}

const ct_table *ct_start(const ct_host *host, ct_message *problem) {
    python_api python;
    if (python_find_running(true, &python)) return bundled_import_table(&python, problem);
    if (!installed_executable() && python_find_running(false, &python)) {
        return import_table(&python, "the running Python", host, problem);
    }
    const char *chosen = setting(host, "CTENSOR_PYTHON");
    if (chosen) return start_installed(chosen, host, problem);

    ct_message absence;
    if (bundled_is_usable(host, &absence)) {
        return bundled_start(host, &python, problem) ? bundled_import_table(&python, problem) : NULL;
    }
    char path[PATH_SIZE];
    const char *environment = setting(host, "VIRTUAL_ENV");
    const char *command = environment ? join(path, environment, SYSTEM.environment_python) : SYSTEM.python;
    const ct_table *table = start_installed(command, host, problem);
    if (!table) fail(problem, "%s, and %s", absence.text, problem->text);
    return table;
}

bool ct_unpack(const ct_host *host, ct_message *problem) {
    return bundled_is_usable(host, problem) && bundled_unpack(host, problem);
}
