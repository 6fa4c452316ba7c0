#ifndef CTENSOR_START_COMMON_H
#define CTENSOR_START_COMMON_H

#include <stdarg.h>
#include <stdio.h>

#include "start.h"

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

/* An empty variable counts as unset. */
static inline const char *setting(const ct_host *host, const char *name) {
    const char *value = host->setting(name);
    return value && *value ? value : NULL;
}

#endif
