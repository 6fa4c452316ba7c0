/* The sum of a short run. One loop and a masked tail leave one branch a row that the CPU cannot foresee. */
#include "ctensor/_kernels/reductions/short_sums.h"

enum { CT_PAIR_BYTES = 2 * CT_VECTOR_BYTES };

/* From byte n on, it reads as a mask that keeps the last n bytes of two vectors. */
static const int8_t ct_tail_masks[2 * CT_PAIR_BYTES] = {[CT_PAIR_BYTES ... 2 * CT_PAIR_BYTES - 1] = -1};

#define CT_DEFINE_SEGMENT_SUM(T)                                                                     \
    CT_ALWAYS_INLINE T ct_sum_segment_##T(const T *run, int64_t count) {                             \
        enum { PAIR = 2 * CT_LANES(T) };                                                             \
        if (count < PAIR) return ct_fold_##T(run, count, 0);                                         \
        const ct_mask *tail = (const ct_mask *)(run + count - PAIR);                                 \
        const ct_mask *kept = (const ct_mask *)(ct_tail_masks + (uint64_t)count % PAIR * sizeof(T)); \
        ct_vector_##T even = (ct_vector_##T)(tail[0] & kept[0]);                                     \
        ct_vector_##T odd = (ct_vector_##T)(tail[1] & kept[1]);                                      \
        for (; count >= PAIR; count -= PAIR, run += PAIR) {                                          \
            __builtin_prefetch((const void *)((uintptr_t)run + 2048));                               \
            even += ((const ct_vector_##T *)run)[0], odd += ((const ct_vector_##T *)run)[1];         \
        }                                                                                            \
        even += odd;                                                                                 \
        T total = 0;                                                                                 \
        for (int lane = 0; lane < CT_LANES(T); lane += 2) total += even[lane] + even[lane + 1];      \
        return total;                                                                                \
    }

CT_DEFINE_SEGMENT_SUM(int64_t)
CT_DEFINE_SEGMENT_SUM(float)
CT_DEFINE_SEGMENT_SUM(double)

/* Few runs of bytes fill two vectors, so the tail may start before the run, where there must be memory. */
CT_ALWAYS_INLINE int64_t ct_sum_byte_segment(const uint8_t *run, int64_t count, int counts) {
    const int64_t rest = (uint64_t)count % CT_PAIR_BYTES;
    const ct_mask *tail = (const ct_mask *)(run + count - CT_PAIR_BYTES);
    const ct_mask *kept = (const ct_mask *)(ct_tail_masks + rest);
    const ct_mask last[2] = {tail[0] & kept[0], tail[1] & kept[1]};
    return ct_sum_bytes(run, count - rest, counts) + ct_sum_bytes((const uint8_t *)last, CT_PAIR_BYTES, counts);
}

#define ct_sum_segment(run, count) _Generic(*(run), CT_FOR_WIDE(ct_sum_segment))(run, count)
