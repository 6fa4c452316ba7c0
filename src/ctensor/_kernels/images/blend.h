/* The weighted sum of rows of bytes, which compilers widen to floats by a slow route. */
#ifndef CT_BLEND_H
#define CT_BLEND_H

#include <stdint.h>
#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Sets `target` to the sum, or adds the sum to it. Returns how many elements it has finished. */
static inline __attribute__((always_inline)) int64_t ct_blend_bytes(
    float *restrict target, const uint8_t **rows, const float *weights, int taps, int adds, int64_t count) {
    int64_t i = 0;
#ifdef __AVX2__
    const uint8_t *row[4];
    __m256 weight[4];
    for (int tap = 0; tap < taps; tap++) row[tap] = rows[tap], weight[tap] = _mm256_set1_ps(weights[tap]);
#pragma GCC unroll 2
    for (; i + 8 <= count; i += 8) {
        __m256 sum = adds ? _mm256_loadu_ps(target + i) : _mm256_setzero_ps();
        for (int tap = 0; tap < taps; tap++) {
            __m256i levels = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(row[tap] + i)));
            sum = _mm256_fmadd_ps(_mm256_cvtepi32_ps(levels), weight[tap], sum);
        }
        _mm256_storeu_ps(target + i, sum);
    }
#elif defined(__aarch64__)
    const uint8_t *row[4];
    float weight[4];
    for (int tap = 0; tap < taps; tap++) row[tap] = rows[tap], weight[tap] = weights[tap];
    for (; i + 8 <= count; i += 8) {
        float32x4_t low = adds ? vld1q_f32(target + i) : vdupq_n_f32(0);
        float32x4_t high = adds ? vld1q_f32(target + i + 4) : vdupq_n_f32(0);
        for (int tap = 0; tap < taps; tap++) {
            uint16x8_t levels = vmovl_u8(vld1_u8(row[tap] + i));
            low = vfmaq_n_f32(low, vcvtq_f32_u32(vmovl_u16(vget_low_u16(levels))), weight[tap]);
            high = vfmaq_n_f32(high, vcvtq_f32_u32(vmovl_high_u16(levels)), weight[tap]);
        }
        vst1q_f32(target + i, low), vst1q_f32(target + i + 4, high);
    }
#endif
    return i;
}

#endif
