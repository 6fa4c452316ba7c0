/* Small tensors and rows that Python has not seen. Entering it and making objects would cost many times
 * their copy, and a request often only fills them, hands them on and closes them.
 *
 * Any thread may call. The makers decline all that is unusual, and so leave every error to the rules in _pack. */
#ifndef CT_BARE_H
#define CT_BARE_H

#include <stdbool.h>

#include "ctensor.h"
#include "ctensor/_runtime/memory.h"

enum { CT_BARE_DIMS = 4 };

typedef struct {
    ct_block block;
    char *data;
    int64_t size;
} ct_bare_memory;

typedef struct {
    ct_bare_memory values;  /* contiguous */
    ct_bare_memory lengths; /* of a batch, on axis 1, or a Ragged's offsets; a tensor has no `data` here */
    int32_t shape[CT_BARE_DIMS];
    int8_t dtype, ndim;
    bool pads_left, is_ragged;
} ct_bare;

bool ct_bare_tensor(ct_bare *tensor, ct_dtype dtype, int32_t ndim, const int64_t *shape);

/* The batch is full of padding. Sets all of the draft but its handles. */
bool ct_bare_batch(ct_bare *batch, const ct_outline *outline, const ct_padding *padding, ct_draft *draft);

/* Likewise, for rows end to end. */
bool ct_bare_ragged(ct_bare *rows, const ct_outline *outline, ct_dtype dtype, ct_draft *draft);

/* Over the first two axes. */
bool ct_bare_mask(ct_bare *mask, const ct_bare *batch, ct_dtype dtype);

void ct_bare_describe(const ct_bare *bare, ct_info *values);
bool ct_bare_describe_rows(const ct_bare *bare, ct_rows *rows); /* false for a tensor */
void ct_bare_free(ct_bare *bare);

#endif
