/* Puts the bytes of one register in any order. x86's baseline has no instruction for it. */
#include <stdint.h>

#ifdef __SSSE3__
#include <tmmintrin.h>

#define CT_HAS_SHUFFLE 1

/* Where `order` is negative, the byte is that of `filling`, which is zero elsewhere. */
static inline void ct_shuffle(char *target, const char *source, const int8_t *order, const char *filling) {
    __m128i moved = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i_u *)source),
                                     _mm_loadu_si128((const __m128i_u *)order));
    _mm_storeu_si128((__m128i_u *)target, _mm_or_si128(moved, _mm_loadu_si128((const __m128i_u *)filling)));
}
#elif defined(__aarch64__)
#include <arm_neon.h>

#define CT_HAS_SHUFFLE 1

static inline void ct_shuffle(char *target, const char *source, const int8_t *order, const char *filling) {
    uint8x16_t kept = vld1q_u8((const uint8_t *)filling), places = vld1q_u8((const uint8_t *)order);
    vst1q_u8((uint8_t *)target, vqtbx1q_u8(kept, vld1q_u8((const uint8_t *)source), places));
}
#else
#define CT_HAS_SHUFFLE 0

static inline void ct_shuffle(char *target, const char *source, const int8_t *order, const char *filling) {
    for (int i = 0; i < 16; i++) target[i] = order[i] < 0 ? filling[i] : source[order[i]];
}
#endif
