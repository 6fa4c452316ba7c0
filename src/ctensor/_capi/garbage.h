/* When a host should run its garbage collector. That sees a few bytes for each tensor, and none of its memory. */
#ifndef CT_GARBAGE_H
#define CT_GARBAGE_H

#include "ctensor.h"

int32_t ct_collection_is_due(ct_language host, int64_t loose_bytes, int64_t allowance, int64_t limit);
void ct_collected(ct_language host, int64_t loose_bytes);

#endif
