/* Large blocks, mapped from the system. Fresh pages cost more than the copy that fills them, so a few freed
 * blocks wait a second or two for reuse. Any thread may call. */
#ifndef CT_PAGES_H
#define CT_PAGES_H

#include <stdbool.h>

#include "memory.h"

bool ct_pages_reuse(ct_block *block, size_t size);
bool ct_pages_map(ct_block *block, size_t size); /* fresh pages, which read as zero */
void ct_pages_keep(ct_block block);
bool ct_pages_drop_spares(void); /* tells whether there were any */

#endif
