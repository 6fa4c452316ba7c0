/* As many floats as fill a register, on their way from and to float16 or bfloat16. Without AVX2 or NEON
 * that is one float, and the compiler vectorises what it can. */
#include <math.h>

#include "ctensor/_runtime/elements.h"

#if defined(__AVX2__) && defined(__F16C__)
#include <immintrin.h>

#define CT_LANES 8
typedef __m256 ct_floats;

static inline ct_floats ct_load_halves(const half_t *source) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)source));
}

static inline void ct_store_halves(half_t *target, ct_floats values) {
    _mm_storeu_si128((__m128i *)target, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

static inline ct_floats ct_load_bfloats(const bfloat_t *source) {
    __m256i widened = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)source));
    return _mm256_castsi256_ps(_mm256_slli_epi32(widened, 16));
}

static inline void ct_store_bfloats(bfloat_t *target, ct_floats values) {
    typedef uint32_t words __attribute__((vector_size(32)));
    words bits = (words)values;
    __m256i rounded = _mm256_blendv_epi8((__m256i)((bits + 0x7fff + (bits >> 16 & 1)) >> 16),
                                         _mm256_set1_epi32(0x7fc0), (__m256i)(values != values));
    _mm_storeu_si128((__m128i *)target,
                     _mm_packus_epi32(_mm256_castsi256_si128(rounded), _mm256_extracti128_si256(rounded, 1)));
}

#define ct_spread _mm256_set1_ps
#define ct_roots _mm256_sqrt_ps
#define ct_floors _mm256_floor_ps
#define ct_ceilings _mm256_ceil_ps
#define ct_truncated(a) _mm256_round_ps(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)
#define ct_rounded(a) _mm256_round_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC)
#define ct_greater_or_second _mm256_max_ps
#define ct_less_or_second _mm256_min_ps
#define ct_keep_nan(a, other) _mm256_blendv_ps(other, a, _mm256_cmp_ps(a, a, _CMP_UNORD_Q))
#elif defined(__aarch64__)
#include <arm_neon.h>

#define CT_LANES 4
typedef float32x4_t ct_floats;

static inline ct_floats ct_load_halves(const half_t *source) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(&source->bits)));
}

static inline void ct_store_halves(half_t *target, ct_floats values) {
    vst1_u16(&target->bits, vreinterpret_u16_f16(vcvt_f16_f32(values)));
}

static inline ct_floats ct_load_bfloats(const bfloat_t *source) {
    return (ct_floats)vshll_n_u16(vld1_u16(&source->bits), 16);
}

static inline void ct_store_bfloats(bfloat_t *target, ct_floats values) {
    uint32x4_t bits = (uint32x4_t)values, rounded = bits + 0x7fff + (bits >> 16 & 1);
    vst1_u16(&target->bits, vshrn_n_u32(vbslq_u32(vceqq_f32(values, values), rounded, vdupq_n_u32(0x7fc00000)), 16));
}

#define ct_spread vdupq_n_f32
#define ct_roots vsqrtq_f32
#define ct_floors vrndmq_f32
#define ct_ceilings vrndpq_f32
#define ct_truncated vrndq_f32
#define ct_rounded vrndnq_f32
#define ct_greater_or_second(a, b) vbslq_f32(vcgtq_f32(a, b), a, b)
#define ct_less_or_second(a, b) vbslq_f32(vcltq_f32(a, b), a, b)
#define ct_keep_nan(a, other) vbslq_f32(vceqq_f32(a, a), other, a)
#else
#define CT_LANES 1
typedef float ct_floats;

#define ct_load_halves(source) half_to_float(*(source))
#define ct_store_halves(target, value) ((target)->bits = float_to_half(value).bits)
#define ct_load_bfloats(source) bfloat_to_float(*(source))
#define ct_store_bfloats(target, value) ((target)->bits = float_to_bfloat(value).bits)
#define ct_spread(value) (value)
#define ct_roots sqrtf
#define ct_floors floorf
#define ct_ceilings ceilf
#define ct_truncated truncf
#define ct_rounded rintf
#define ct_greater_or_second(a, b) ((a) > (b) ? (a) : (b))
#define ct_less_or_second(a, b) ((a) < (b) ? (a) : (b))
#define ct_keep_nan(a, other) ((a) != (a) ? (a) : (other))
#endif
