/* The packed runtime, and the folder that it is unpacked into. tools/bundle/pack.py describes the format.
 *
 * The folder keeps a copy of the pack, which stays mapped. So files can be unpacked on first need, and
 * again if they are deleted, without the host and whatever happens to the folder.
 */
#ifndef CTENSOR_START_PACK_H
#define CTENSOR_START_PACK_H

#include "system.h"

typedef struct pack {
    char folder[PATH_SIZE];
    const char *bytes;
    size_t size;
} pack;

/* Chooses the folder. One that cannot be written must hold every file already. */
bool pack_open(const ct_host *host, pack *opened, ct_message *problem);

void pack_close(pack *opened);

/* Makes sure of the files whose paths begin with `start`. Any thread may call it. */
bool pack_restore(const pack *opened, const char *start, ct_message *problem);

#endif
