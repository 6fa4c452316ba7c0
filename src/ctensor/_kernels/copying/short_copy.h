/* memcpy without the call for the short rows that batches are made of, and without a trap for long ones. */
#ifndef CT_SHORT_COPY_H
#define CT_SHORT_COPY_H

#include <stdint.h>
#include <string.h>

/* Two moves of a fixed width, which meet or overlap in the middle. */
static inline __attribute__((always_inline)) void ct_copy_ends(
    char *target, const char *source, int64_t count, int width
) {
    memcpy(target, source, width);
    memcpy(target + count - width, source + count - width, width);
}

#define CT_COPY_ENDS(width) ct_copy_ends(target, source, count, width)

/* From about 2 KiB on, memcpy may use `rep movsb`. On AMD's processors that takes ten times as long if the
   target's place in its page is just after the source's, as between our aligned buffers and malloc's. */
#define CT_PIECE_BYTES 2048

static __attribute__((noinline, unused)) void ct_copy_long(char *target, const char *source, int64_t count) {
    if ((((uintptr_t)target - (uintptr_t)source - 1) & 4095) < 31)
        for (; count > CT_PIECE_BYTES; count -= CT_PIECE_BYTES) {
            memcpy(target, source, CT_PIECE_BYTES);
            target += CT_PIECE_BYTES, source += CT_PIECE_BYTES;
        }
    memcpy(target, source, count);
}

static inline __attribute__((always_inline)) void ct_copy_bytes(char *target, const char *source, int64_t count) {
    if (count > CT_PIECE_BYTES) ct_copy_long(target, source, count);
    else if (count > 128) memcpy(target, source, count);
    else if (count > 64) CT_COPY_ENDS(64);
    else if (count > 32) CT_COPY_ENDS(32);
    else if (count >= 16) CT_COPY_ENDS(16);
    else if (count >= 8) CT_COPY_ENDS(8);
    else if (count >= 4) CT_COPY_ENDS(4);
    else if (count >= 2) CT_COPY_ENDS(2);
    else if (count == 1) *target = *source;
}

#define CT_EACH_ROW(copy) \
    for (; rows > 0; rows--, target += target_step, source += source_step) copy

/* For the shortest rows, choosing the moves would cost more than making them. */
static inline void ct_copy_rows(
    char *target, int64_t target_step, const char *source, int64_t source_step, int64_t count, int64_t rows
) {
    if (count > 32 || count < 2) CT_EACH_ROW(ct_copy_bytes(target, source, count));
    else if (count >= 16) CT_EACH_ROW(CT_COPY_ENDS(16));
    else if (count >= 8) CT_EACH_ROW(CT_COPY_ENDS(8));
    else if (count >= 4) CT_EACH_ROW(CT_COPY_ENDS(4));
    else CT_EACH_ROW(CT_COPY_ENDS(2));
}

#endif
