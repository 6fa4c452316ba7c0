/* Large blocks, mapped from the system. Fresh pages cost more than the copy that fills them, so a few freed
 * blocks wait a second or two for reuse. Any thread may call. */
#ifndef CT_SPARES_H
#define CT_SPARES_H

#include <stdbool.h>

#include "memory.h"

bool ct_spares_take(ct_block *block, size_t size);
bool ct_spares_map(ct_block *block, size_t size); /* fresh pages, which read as zero */
void ct_spares_keep(ct_block block);
bool ct_spares_drop_all(void); /* tells whether there were any */

#endif
