/* Where the extreme of a short run of int64 is, in one pass and without a branch that depends on the data. */
#include "ctensor/_kernels/reductions/runs.h"

#ifdef __AVX2__
CT_ALWAYS_INLINE __m256i ct_beats(__m256i a, __m256i b, int highest) {
    return highest ? _mm256_cmpgt_epi64(a, b) : _mm256_cmpgt_epi64(b, a);
}

/* Four candidates, and where each one's vector starts. */
typedef struct { __m256i values, starts; } ct_candidates;

CT_ALWAYS_INLINE ct_candidates ct_load_candidates(const int64_t *run, int64_t offset, __m256i start) {
    return (ct_candidates){_mm256_loadu_si256((const __m256i *)(run + offset)), start + offset};
}

CT_ALWAYS_INLINE ct_candidates ct_first_of_best(ct_candidates early, ct_candidates late, int highest) {
    __m256i wins = ct_beats(late.values, early.values, highest);
    return (ct_candidates){_mm256_blendv_epi8(early.values, late.values, wins),
                           _mm256_max_epi32(early.starts, late.starts & wins)};
}

CT_ALWAYS_INLINE __m256i ct_best_of(__m256i a, __m256i b, int highest) {
    return _mm256_blendv_epi8(a, b, ct_beats(b, a, highest));
}
#endif

CT_ALWAYS_INLINE int ct_can_locate_extreme(int64_t count) {
#if defined(__AVX2__) || defined(__aarch64__)
    return count >= 4 && count <= 2048;
#else
    return 0;
#endif
}

/* The position of the first highest or lowest element. */
CT_ALWAYS_INLINE int64_t ct_locate_extreme(const int64_t *run, int64_t count, int highest) {
#ifdef __AVX2__
    const __m256i zeros = {0};
    __m256i start = zeros;
    ct_candidates best = ct_load_candidates(run, 0, start);
    int64_t i = 0;
    for (; i + 16 <= count; i += 16, start += 16) {
        ct_prefetch_ahead(run + i);
        ct_candidates low = ct_first_of_best(
            ct_load_candidates(run + i, 0, zeros), ct_load_candidates(run + i, 4, zeros), highest);
        ct_candidates high = ct_first_of_best(
            ct_load_candidates(run + i, 8, zeros), ct_load_candidates(run + i, 12, zeros), highest);
        low = ct_first_of_best(low, high, highest);
        low.starts += start;
        best = ct_first_of_best(best, low, highest);
    }
    for (; i < count; i += 4)
        best = ct_first_of_best(best, ct_load_candidates(run, i + 4 < count ? i : count - 4, zeros), highest);
    __m256i top = ct_best_of(best.values, _mm256_permute4x64_epi64(best.values, 0x4e), highest);
    top = ct_best_of(top, _mm256_shuffle_epi32(top, 0x4e), highest);
    __m256i places = (best.starts + (__m256i){0, 1, 2, 3}) | ct_beats(top, best.values, highest);
    __m128i first = _mm_min_epu32(_mm256_castsi256_si128(places), _mm256_extracti128_si256(places, 1));
    return _mm_cvtsi128_si32(_mm_min_epu32(first, _mm_shuffle_epi32(first, 0x4e)));
#elif defined(__aarch64__)
    int64x2_t values[2] = {vld1q_s64(run), vld1q_s64(run + 2)}, starts[2] = {{0}};
    for (int64_t i = 4; i < count; i += 4) {
        const int64_t start = i + 4 < count ? i : count - 4;
        for (int k = 0; k < 2; k++) {
            int64x2_t next = vld1q_s64(run + start + 2 * k);
            uint64x2_t wins = highest ? vcgtq_s64(next, values[k]) : vcltq_s64(next, values[k]);
            values[k] = vbslq_s64(wins, next, values[k]);
            starts[k] = vbslq_s64(wins, vdupq_n_s64(start), starts[k]);
        }
    }
    int64_t top = values[0][0], first = starts[0][0];
    for (int lane = 1; lane < 4; lane++) {
        const int64_t value = values[lane / 2][lane % 2], place = starts[lane / 2][lane % 2] + lane;
        const int wins = (highest ? value > top : value < top) | ((value == top) & (place < first));
        top = wins ? value : top, first = wins ? place : first;
    }
    return first;
#else
    return 0;
#endif
}
