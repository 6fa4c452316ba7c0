/* Start-up, for every host: joins the Python of the process, or starts one, and gives the C table.
 *
 * A process may hold several copies of this code, one for each class loader. So the host calls it under
 * a lock that all of them share.
 */
#ifndef CTENSOR_START_H
#define CTENSOR_START_H

#include <stdbool.h>
#include <stdint.h>

#include "ctensor.h"

#ifdef _WIN32
#define CT_EXPORT __declspec(dllexport)
#else
#define CT_EXPORT __attribute__((visibility("default")))
#endif

typedef struct ct_message {
    char text[8192];
} ct_message;

typedef struct ct_host {
    const char *library;  /* the file that users know, such as "ctensor.jar" */
    const char *command;  /* of `python -m ctensor`, which prints the path of that file */
    const char *carrier;  /* the package that would bring the bundled runtime */

    /* An environment variable in UTF-8, or NULL. The text stays valid until start-up returns. */
    char *(*setting)(const char *name);

    /* Reads on in the packed runtime, and gives the count: 0 at its end, or on failure. NULL without one. */
    int32_t (*read_runtime)(void *context, void *buffer, int32_t capacity);
    void *context;
} ct_host;

/* Gives NULL, with a problem that names the fix. It may then be called again. */
CT_EXPORT const ct_table *ct_start(const ct_host *host, ct_message *problem);

/* Unpacks all of the bundled runtime, and starts nothing. */
CT_EXPORT bool ct_unpack(const ct_host *host, ct_message *problem);

#ifdef _WIN32
/* For a host that may end the process without C's `exit`. Runs the exit functions of an installed Python. */
CT_EXPORT void ct_before_exit(void);
#endif

#endif
