/* Floor division by a reciprocal, for which compilers find only slow widening products. Each returns how
 * many elements it did; the caller does the rest. */
#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>

static inline int64_t ct_quotients_16(int16_t *out, const int16_t *a, int64_t count, uint64_t reciprocal, int shift) {
    const __m256i factor = _mm256_set1_epi16((int16_t)reciprocal);
    int64_t done = 0;
    for (; done + 16 <= count; done += 16) {
        __m256i values = _mm256_loadu_si256((const __m256i *)(a + done)), sign = _mm256_srai_epi16(values, 15);
        __m256i quotients = _mm256_srli_epi16(_mm256_mulhi_epu16(values ^ sign, factor), shift);
        _mm256_storeu_si256((__m256i *)(out + done), quotients ^ sign);
    }
    return done;
}

static inline int64_t ct_quotients_32(int32_t *out, const int32_t *a, int64_t count, uint64_t reciprocal, int shift) {
    const __m256i factor = _mm256_set1_epi64x(reciprocal), by = _mm256_set1_epi32(shift);
    int64_t done = 0;
    for (; done + 8 <= count; done += 8) {
        __m256i values = _mm256_loadu_si256((const __m256i *)(a + done)), sign = _mm256_srai_epi32(values, 31);
        __m256i even = _mm256_srli_epi64(_mm256_mul_epu32(values ^ sign, factor), 32);
        __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(values ^ sign, 32), factor);
        __m256i quotients = _mm256_srlv_epi32(_mm256_blend_epi32(even, odd, 0xaa), by);
        _mm256_storeu_si256((__m256i *)(out + done), quotients ^ sign);
    }
    return done;
}

/* Goes on for as long as the numbers would fit int32, as most do. */
static inline int64_t ct_quotients_64(int64_t *out, const int64_t *a, int64_t count, uint64_t reciprocal, int shift) {
    const __m256i factor = _mm256_set1_epi64x(((reciprocal - 1) >> 32) + 1), by = _mm256_set1_epi64x(32 + shift);
    int64_t done = 0;
    for (; shift < 31 && done + 4 <= count; done += 4) {
        __m256i values = _mm256_loadu_si256((const __m256i *)(a + done));
        __m256i sign = _mm256_cmpgt_epi64(_mm256_setzero_si256(), values);
        if (!_mm256_testz_si256(values ^ sign, _mm256_set1_epi64x(~(int64_t)INT32_MAX))) break;
        __m256i quotients = _mm256_srlv_epi64(_mm256_mul_epu32(values ^ sign, factor), by);
        _mm256_storeu_si256((__m256i *)(out + done), quotients ^ sign);
    }
    return done;
}
#elif defined(__aarch64__)
#include <arm_neon.h>

static inline int64_t ct_quotients_16(int16_t *out, const int16_t *a, int64_t count, uint64_t reciprocal, int shift) {
    int64_t done = 0;
    for (; done + 8 <= count; done += 8) {
        int16x8_t values = vld1q_s16(a + done), sign = values >> 15;
        uint16x8_t magnitudes = (uint16x8_t)(values ^ sign);
        uint16x8_t upper = vuzp2q_u16((uint16x8_t)vmull_n_u16(vget_low_u16(magnitudes), (uint16_t)reciprocal),
                                      (uint16x8_t)vmull_high_n_u16(magnitudes, (uint16_t)reciprocal));
        vst1q_s16(out + done, (int16x8_t)vshlq_u16(upper, vdupq_n_s16(-shift)) ^ sign);
    }
    return done;
}

static inline int64_t ct_quotients_32(int32_t *out, const int32_t *a, int64_t count, uint64_t reciprocal, int shift) {
    int64_t done = 0;
    for (; done + 4 <= count; done += 4) {
        int32x4_t values = vld1q_s32(a + done), sign = values >> 31;
        uint32x4_t magnitudes = (uint32x4_t)(values ^ sign);
        uint32x4_t upper = vuzp2q_u32((uint32x4_t)vmull_n_u32(vget_low_u32(magnitudes), (uint32_t)reciprocal),
                                      (uint32x4_t)vmull_high_n_u32(magnitudes, (uint32_t)reciprocal));
        vst1q_s32(out + done, (int32x4_t)vshlq_u32(upper, vdupq_n_s32(-shift)) ^ sign);
    }
    return done;
}

static inline int64_t ct_quotients_64(int64_t *out, const int64_t *a, int64_t count, uint64_t reciprocal, int shift) {
    const uint32_t factor = ((reciprocal - 1) >> 32) + 1;
    int64_t done = 0;
    for (; shift < 31 && done + 2 <= count; done += 2) {
        int64x2_t values = vld1q_s64(a + done), sign = values >> 63;
        uint64x2_t magnitudes = (uint64x2_t)(values ^ sign);
        if ((magnitudes[0] | magnitudes[1]) > INT32_MAX) break;
        uint64x2_t quotients = vshlq_u64(vmull_n_u32(vmovn_u64(magnitudes), factor), vdupq_n_s64(-32 - shift));
        vst1q_s64(out + done, (int64x2_t)quotients ^ sign);
    }
    return done;
}
#else
#define ct_quotients_16(out, a, count, reciprocal, shift) 0
#define ct_quotients_32(out, a, count, reciprocal, shift) 0
#define ct_quotients_64(out, a, count, reciprocal, shift) 0
#endif
