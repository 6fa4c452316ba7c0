/* A Python that is installed on the machine, with its environment and its packages. */
#ifndef CTENSOR_START_INSTALLED_H
#define CTENSOR_START_INSTALLED_H

#include "python.h"

bool installed_start(const char *command, const ct_host *host, python_api *python, ct_message *problem);

/* These two word a problem of the Python called `name`, and give false. */
bool installed_lacks_package(const char *name, const char *cause, ct_message *problem);
bool installed_is_another_version(const char *name, const char *version, const ct_host *host, ct_message *problem);

/* The path of the interpreter that was started, or NULL. */
const char *installed_executable(void);

/* Python is never finalised, since that can hang. This runs its exit functions and flushes its streams. */
void installed_flush_at_exit(const ct_table *table);

#endif
