/* Large blocks, mapped from the system. Fresh pages cost more than the copy that fills them, so a few freed
 * blocks wait a second or two for reuse. Any thread may call. */
#ifndef CT_PAGES_H
#define CT_PAGES_H

#include <stdbool.h>

#include "memory.h"

bool ct_pages_reuse(ct_block *block, size_t size);
bool ct_pages_map(ct_block *block, size_t size); /* fresh pages, which read as zero */
void ct_pages_keep(ct_block block);

/* Returns once the system has them back, those that other threads are dropping too. Tells whether this call found
 * any; if not, there may still be more room than a moment ago. */
bool ct_pages_drop_spares(void);

#endif
