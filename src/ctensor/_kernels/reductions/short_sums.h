/* Sums of bytes, float16 and bfloat16, widened in registers: a staged copy would double their time. */
#include "ctensor/_runtime/elements.h"
#include "ctensor/_kernels/reductions/runs.h"

/* The sum of some bytes, or how many are not zero. */
CT_ALWAYS_INLINE int64_t ct_sum_bytes(const uint8_t *run, int64_t count, int counts) {
    int64_t total = 0, i = 0;
#ifdef __x86_64__
    const ct_mask zeros = {0}, most = CT_X86(set1_epi8)(counts ? 1 : -1);
    ct_mask totals = zeros;
    for (; i + CT_VECTOR_BYTES <= count; i += CT_VECTOR_BYTES)
        totals += CT_X86(sad_epu8)(CT_X86(min_epu8)(*(const ct_mask *)(run + i), most), zeros);
    for (int lane = 0; lane < CT_LANES(int64_t); lane++) total += totals[lane];
#elif defined(__aarch64__)
    uint64x2_t totals = {0};
    const uint8x16_t most = vdupq_n_u8(counts ? 1 : 255);
    for (; i + 16 <= count; i += 16)
        totals = vpadalq_u32(totals, vpaddlq_u16(vpaddlq_u8(vminq_u8(vld1q_u8(run + i), most))));
    total = vaddvq_u64(totals);
#endif
    for (; i < count; i++) total += counts ? run[i] != 0 : run[i];
    return total;
}

CT_ALWAYS_INLINE float ct_widen_one(uint16_t bits, int is_half) {
    return is_half ? half_to_float((half_t){bits}) : bfloat_to_float((bfloat_t){bits});
}

CT_ALWAYS_INLINE ct_vector_float ct_widen_vector(const uint16_t *bits, int is_half) {
#ifdef __AVX2__
    __m128i packed = _mm_loadu_si128((const __m128i *)bits);
    return is_half ? _mm256_cvtph_ps(packed) : (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(packed), 16);
#elif defined(__aarch64__)
    uint16x4_t packed = vld1_u16(bits);
    return (ct_vector_float)(is_half ? vcvt_f32_f16((float16x4_t)packed) : (float32x4_t)vshll_n_u16(packed, 16));
#else
    float widened[CT_LANES(float)];
    for (int i = 0; i < CT_LANES(float); i++) widened[i] = ct_widen_one(bits[i], is_half);
    return *(ct_vector_float *)widened;
#endif
}

CT_ALWAYS_INLINE ct_vector_float ct_sum_four_vectors(const uint16_t *bits, int64_t step, int is_half) {
    return (ct_widen_vector(bits, is_half) + ct_widen_vector(bits + step, is_half)) +
           (ct_widen_vector(bits + 2 * step, is_half) + ct_widen_vector(bits + 3 * step, is_half));
}

CT_ALWAYS_INLINE float ct_sum_short_floats(const uint16_t *run, int64_t count, int is_half) {
    ct_vector_float totals = {0};
    float total = 0;
    int64_t i = 0;
    for (; i + 4 * CT_LANES(float) <= count; i += 4 * CT_LANES(float))
        totals += ct_sum_four_vectors(run + i, CT_LANES(float), is_half);
    for (; i + CT_LANES(float) <= count; i += CT_LANES(float)) totals += ct_widen_vector(run + i, is_half);
    for (; i < count; i++) total += ct_widen_one(run[i], is_half);
    return total + ct_fold_float((const float *)&totals, CT_LANES(float), 0);
}

/* The dot product of two runs. Blocks are added in a double, so that a long one keeps its digits. */
CT_ALWAYS_INLINE float ct_dot_short_floats(const uint16_t *a, const uint16_t *b, int64_t count, int is_half) {
    enum { LANES = CT_LANES(float), BLOCK = 4096 };
    double total = 0;
    int64_t i = 0;
    while (i + LANES <= count) {
        const int64_t end = count - i < BLOCK ? count : i + BLOCK;
        ct_vector_float sums[4] = {{0}};
        for (; i + 4 * LANES <= end; i += 4 * LANES)
            for (int k = 0; k < 4; k++)
                sums[k] +=
                    ct_widen_vector(a + i + k * LANES, is_half) * ct_widen_vector(b + i + k * LANES, is_half);
        for (; i + LANES <= end; i += LANES)
            sums[0] += ct_widen_vector(a + i, is_half) * ct_widen_vector(b + i, is_half);
        total += ct_fold_float((const float *)sums, 4 * LANES, 0);
    }
    for (; i < count; i++) total += ct_widen_one(a[i], is_half) * ct_widen_one(b[i], is_half);
    return total;
}

/* Adds one row or four to `totals`. */
CT_ALWAYS_INLINE void ct_add_short_rows(float *totals, const uint16_t *row, int64_t step, int64_t lanes,
                                        int rows, int is_half) {
    int64_t lane = 0;
    for (; lane + CT_LANES(float) <= lanes; lane += CT_LANES(float))
        *(ct_vector_float *)(totals + lane) +=
            rows == 4 ? ct_sum_four_vectors(row + lane, step, is_half) : ct_widen_vector(row + lane, is_half);
    for (; lane < lanes; lane++)
        for (int i = 0; i < rows; i++) totals[lane] += ct_widen_one(row[lane + i * step], is_half);
}
