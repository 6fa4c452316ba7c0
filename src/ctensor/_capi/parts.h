/* Reads and writes an element or a row of a pinned tensor, without Python.
 *
 * Both decline all that is unusual, and so leave every error, and every rule of casting, to indexing. */
#ifndef CT_PARTS_H
#define CT_PARTS_H

#include <stdbool.h>

#include "ctensor.h"

bool ct_read_part(const ct_info *tensor, const int64_t *index, int32_t count, void *target, ct_dtype dtype,
                  int64_t length);
bool ct_write_part(const ct_info *tensor, const int64_t *index, int32_t count, const void *source, ct_dtype dtype,
                   int64_t length);

/* Whether the element comes back from the target's dtype bit for bit. The target is written either way. */
bool ct_cast_exactly(void *target, ct_dtype target_dtype, const void *source, ct_dtype source_dtype);

#endif
