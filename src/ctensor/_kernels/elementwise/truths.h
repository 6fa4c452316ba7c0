/* Narrows 32 outcomes of comparing 8-byte elements, each 0 or -1, to bools. Compilers take twice the
 * shuffles, as they restore the order after each halving. */
#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>

#define CT_PACKS_TRUTHS 1

static inline __m256i ct_pack_sixteen(const int64_t *masks) {
    const float *halves = (const float *)masks;
    __m256 first = _mm256_shuffle_ps(_mm256_loadu_ps(halves), _mm256_loadu_ps(halves + 8), 0x88);
    __m256 second = _mm256_shuffle_ps(_mm256_loadu_ps(halves + 16), _mm256_loadu_ps(halves + 24), 0x88);
    return _mm256_packs_epi32(_mm256_castps_si256(first), _mm256_castps_si256(second));
}

static inline void ct_pack_truths(uint8_t *out, const int64_t *masks) {
    __m256i bools = _mm256_abs_epi8(_mm256_packs_epi16(ct_pack_sixteen(masks), ct_pack_sixteen(masks + 16)));
    __m128i even_pairs = _mm256_castsi256_si128(bools), odd_pairs = _mm256_extracti128_si256(bools, 1);
    _mm_storeu_si128((__m128i *)out, _mm_unpacklo_epi16(even_pairs, odd_pairs));
    _mm_storeu_si128((__m128i *)(out + 16), _mm_unpackhi_epi16(even_pairs, odd_pairs));
}
#elif defined(__aarch64__)
#include <arm_neon.h>

#define CT_PACKS_TRUTHS 1

static inline uint16x8_t ct_pack_eight(const int64_t *masks) {
    const uint32_t *halves = (const uint32_t *)masks;
    return vuzp1q_u16((uint16x8_t)vuzp1q_u32(vld1q_u32(halves), vld1q_u32(halves + 4)),
                      (uint16x8_t)vuzp1q_u32(vld1q_u32(halves + 8), vld1q_u32(halves + 12)));
}

static inline void ct_pack_truths(uint8_t *out, const int64_t *masks) {
    for (int i = 0; i < 32; i += 16) {
        uint8x16_t early = (uint8x16_t)ct_pack_eight(masks + i), late = (uint8x16_t)ct_pack_eight(masks + i + 8);
        vst1q_u8(out + i, vuzp1q_u8(early, late) >> 7);
    }
}
#else
#define CT_PACKS_TRUTHS 0
#define ct_pack_truths(out, masks) ((void)(masks))
#endif
