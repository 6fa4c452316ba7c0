/* Folders that code may be run from: no other user can change what they hold. */
#ifndef CTENSOR_START_FOLDER_H
#define CTENSOR_START_FOLDER_H

#include "system.h"

/* Makes what is missing of `path`, checks it and all above it, and gives its name without links. */
bool folder_provide(const char *path, char real[PATH_SIZE], ct_message *problem);

/* The same for a folder whose parent has been checked. */
bool folder_provide_child(const char *path, ct_message *problem);

/* Whether a file of that size is there, which no other user can write. */
bool folder_has_file(const char *path, size_t size);

/* Replaces the file in one step. The caller holds the lock. */
bool folder_write_file(const char *path, const void *bytes, size_t size, ct_message *problem);

/* Waits for other writers. Gives a lock for `system_unlock`, or -1. */
intptr_t folder_lock(const char *path, ct_message *problem);

#endif
