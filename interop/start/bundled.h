/* The private CPython that the jar and the NuGet package carry. */
#ifndef CTENSOR_START_BUNDLED_H
#define CTENSOR_START_BUNDLED_H

#include "python.h"

/* Whether the host has a runtime that this machine can run. */
bool bundled_is_usable(const ct_host *host, ct_message *reason);

bool bundled_start(const ct_host *host, python_api *python, ct_message *problem);

const ct_table *bundled_import_table(const python_api *python, ct_message *problem);

bool bundled_unpack(const ct_host *host, ct_message *problem);

#endif
