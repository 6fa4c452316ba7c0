/* The one loop that writes padding. fill.pyx runs it for a Python object, and _capi/bare.c without one. */
#ifndef CT_FILL_H
#define CT_FILL_H

#include <stdint.h>
#include <string.h>

#include "ctensor/_kernels/copying/short_copy.h"

/* One element, many times over. */
typedef struct ct_filler {
    uint64_t pattern[8];
} ct_filler;

static inline void ct_prepare_filler(ct_filler *filler, const char *element, int size) {
    uint64_t word;
    for (int i = 0; i < 8; i++) ((char *)&word)[i] = element[i & (size - 1)];
    for (int i = 0; i < 8; i++) filler->pattern[i] = word;
}

static inline void ct_fill_bytes(const ct_filler *filler, char *target, int64_t nbytes) {
    uint64_t word = filler->pattern[0];
    if (nbytes <= (int64_t)sizeof *filler) {
        ct_copy_bytes(target, (const char *)filler, nbytes);
    } else if (word == (word & 0xff) * (UINT64_MAX / 0xff)) {
        memset(target, word & 0xff, nbytes);
    } else {
        char *last = target + nbytes - sizeof *filler;
        for (; target < last; target += sizeof *filler) memcpy(target, filler, sizeof *filler);
        memcpy(last, filler, sizeof *filler);
    }
}

#endif
