#ifndef CTENSOR_START_COMMON_H
#define CTENSOR_START_COMMON_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "system.h"

/* Always gives false. The arguments may hold the problem's own text, to add to it. */
__attribute__((format(printf, 2, 3))) static inline bool fail(ct_message *problem, const char *format, ...) {
    ct_message draft;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft.text, sizeof draft.text, format, arguments);
    va_end(arguments);
    *problem = draft;
    return false;
}

/* After a call of the system has failed. */
static inline bool fail_to(const char *action, const char *path, ct_message *problem) {
    return fail(problem, "cannot %s %s: %s", action, path, system_error().text);
}

/* `below` has forward slashes. A result that is too long is empty, and so names no file. */
static inline char *join(char path[PATH_SIZE], const char *folder, const char *below) {
    if (snprintf(path, PATH_SIZE, "%s/%s", folder, below) >= PATH_SIZE) *path = 0;
    for (char *slash = path; (slash = strchr(slash, '/')); slash++) *slash = SYSTEM.separator;
    return path;
}

/* An empty variable counts as unset. */
static inline const char *setting(const ct_host *host, const char *name) {
    const char *value = host->setting(name);
    return value && *value ? value : NULL;
}

#endif
