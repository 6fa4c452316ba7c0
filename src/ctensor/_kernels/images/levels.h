/* Resampling of grey levels in integers, and the way back from floats to bytes.
 *
 * As in taps.h, each loop returns how much it has finished. */
#ifndef CT_LEVELS_H
#define CT_LEVELS_H

#include "ctensor/_kernels/images/taps.h"

#ifdef __AVX2__
static inline __m128i ct_load_8(const void *bytes) { return _mm_loadl_epi64((const __m128i *)bytes); }
static inline __m128i ct_load_16(const void *bytes) { return _mm_loadu_si128((const __m128i *)bytes); }

/* Fixed-point sums as whole grey levels. */
static inline __m256 ct_to_levels(__m256i sums, int fraction_bits) {
    sums = _mm256_add_epi32(sums, _mm256_set1_epi32((1 << fraction_bits) / 2));
    sums = _mm256_max_epi32(_mm256_srav_epi32(sums, _mm256_set1_epi32(fraction_bits)), (__m256i){0});
    return _mm256_cvtepi32_ps(_mm256_min_epi32(sums, _mm256_set1_epi32(255)));
}

/* Four taps of one position, then four of the next. */
static inline __m128i ct_load_taps(const uint8_t *source, const int64_t *starts) {
    int32_t first, second;
    memcpy(&first, source + starts[0], 4), memcpy(&second, source + starts[1], 4);
    return _mm_unpacklo_epi32(_mm_cvtsi32_si128(first), _mm_cvtsi32_si128(second));
}

/* One channel: eight positions at a time, four to a sum. */
static inline __attribute__((always_inline)) int64_t
ct_resample_level_plane(float *target, const uint8_t *source, const ct_taps *taps, int64_t fours) {
    const __m256i order = _mm256_setr_epi32(0, 1, 4, 5, 2, 3, 6, 7);
    const int64_t width = taps->width, end = taps->size < 8 ? 0 : taps->size & ~(int64_t)1;
    const int fraction_bits = taps->fraction_bits;
    for (int64_t i = 0; i < end; i += 8) {
        if (i + 8 > end) i = end - 8;
        const int64_t *starts = taps->starts + i;
        const int16_t *weights = taps->fixed_weights + i * width;
        __m256i wide[4] = {{0}}, sums[2];
        int64_t tap = 0;
        for (; tap + 8 <= 4 * fours; tap += 8)
            for (int pair = 0; pair < 4; pair++) {
                __m128i bytes = _mm_unpacklo_epi32(ct_load_8(source + starts[2 * pair] + tap),
                                                   ct_load_8(source + starts[2 * pair + 1] + tap));
                __m256i factors = _mm256_loadu_si256((const __m256i *)(weights + 2 * (pair * width + tap)));
                wide[pair] =
                    _mm256_add_epi32(wide[pair], _mm256_madd_epi16(_mm256_cvtepu8_epi16(bytes), factors));
            }
        for (int k = 0; k < 2; k++) {
            sums[k] = _mm256_add_epi32(_mm256_permute2x128_si256(wide[2 * k], wide[2 * k + 1], 0x20),
                                       _mm256_permute2x128_si256(wide[2 * k], wide[2 * k + 1], 0x31));
            if (fours % 2 == 0) continue;
            const int16_t *last = weights + 4 * k * width + 2 * tap;
            __m128i bytes = _mm_unpacklo_epi64(ct_load_taps(source + tap, starts + 4 * k),
                                               ct_load_taps(source + tap, starts + 4 * k + 2));
            __m256i factors = _mm256_set_m128i(ct_load_16(last + 2 * width), ct_load_16(last));
            sums[k] = _mm256_add_epi32(sums[k], _mm256_madd_epi16(_mm256_cvtepu8_epi16(bytes), factors));
        }
        __m256i eight = _mm256_permutevar8x32_epi32(_mm256_hadd_epi32(sums[0], sums[1]), order);
        _mm256_storeu_ps(target + i, ct_to_levels(eight, fraction_bits));
    }
    return end;
}

/* Pixels of `c` channels, 3 or 4: two positions at a time, each in one half of the vectors. */
static inline __attribute__((always_inline)) int64_t
ct_resample_level_pairs(float *target, const uint8_t *source, const ct_taps *taps, int c, int64_t fours) {
    /* These pick two channels of four pixels, as 16-bit numbers. */
    const __m256i first_two = _mm256_broadcastsi128_si256(
        _mm_setr_epi16(0, c, 2 * c, 3 * c, 1, c + 1, 2 * c + 1, 3 * c + 1) | _mm_set1_epi16((short)0x8000));
    const __m256i last_two = _mm256_add_epi16(first_two, _mm256_set1_epi16(2));
    const int fraction_bits = taps->fraction_bits;
    const int64_t *starts = taps->starts, width = taps->width;
    const int16_t *weights = taps->fixed_weights;
    const int64_t end = taps->size & ~(int64_t)1;
    for (int64_t i = 0; i < end; i += 2, weights += 2 * width) {
        const uint8_t *low = source + starts[i] * c, *high = source + starts[i + 1] * c;
        __m256i first = {0}, last = {0};
        __builtin_prefetch((const void *)((uintptr_t)low + 1024));
#pragma GCC unroll 4
        for (int64_t four = 0; four < fours; four++) {
            const int64_t offset = 4 * c * four;
            __m256i pixels = _mm256_set_m128i(ct_load_16(high + offset), ct_load_16(low + offset));
            __m256i both = _mm256_broadcastsi128_si256(ct_load_16(weights + 8 * four));
            __m256i own = (__m256i)_mm256_permute_pd((__m256d)both, 0xc);
            first = _mm256_add_epi32(first, _mm256_madd_epi16(_mm256_shuffle_epi8(pixels, first_two), own));
            last = _mm256_add_epi32(last, _mm256_madd_epi16(_mm256_shuffle_epi8(pixels, last_two), own));
        }
        __m256 levels = ct_to_levels(_mm256_hadd_epi32(first, last), fraction_bits);
        if (c == 4) {
            _mm256_storeu_ps(target + i * c, levels);
        } else {
            _mm_storeu_ps(target + i * c, _mm256_castps256_ps128(levels));
            _mm_storeu_ps(target + (i + 1) * c, _mm256_extractf128_ps(levels, 1));
        }
    }
    return end;
}
#elif defined(__aarch64__)
static inline float32x4_t ct_to_levels(int32x4_t sums, int fraction_bits) {
    sums = vmaxq_s32(vrshlq_s32(sums, vdupq_n_s32(-fraction_bits)), vdupq_n_s32(0));
    return vcvtq_f32_s32(vminq_s32(sums, vdupq_n_s32(255)));
}

/* One channel: four positions at a time, each with a sum of its own. */
static inline __attribute__((always_inline)) int64_t
ct_resample_level_plane(float *target, const uint8_t *source, const ct_taps *taps, int64_t fours) {
    const int64_t width = taps->width, end = taps->size < 4 ? 0 : taps->size & ~(int64_t)1;
    const int fraction_bits = taps->fraction_bits;
    for (int64_t i = 0; i < end; i += 4) {
        if (i + 4 > end) i = end - 4;
        const int64_t *starts = taps->starts + i;
        const int16_t *weights = taps->fixed_weights + i * width;
        int32x4_t sums[4] = {{0}};
        for (int64_t tap = 0; tap < 4 * fours; tap += 4)
            for (int k = 0; k < 4; k += 2) {
                uint32_t first, second;
                memcpy(&first, source + starts[k] + tap, 4), memcpy(&second, source + starts[k + 1] + tap, 4);
                int16x8_t levels = (int16x8_t)vmovl_u8((uint8x8_t)(uint32x2_t){first, second});
                int16x8_t factors = vld1q_s16(weights + k * width + 2 * tap);
                sums[k] = vmlal_s16(sums[k], vget_low_s16(levels), vget_low_s16(factors));
                sums[k + 1] = vmlal_high_s16(sums[k + 1], levels, factors);
            }
        int32x4_t four = vpaddq_s32(vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3]));
        vst1q_f32(target + i, ct_to_levels(four, fraction_bits));
    }
    return end;
}

/* Adds four pixels of `c` channels, each times its weight. */
static inline __attribute__((always_inline)) int32x4_t
ct_add_pixels(int32x4_t sum, const uint8_t *source, const int16_t *weights, int c) {
    const uint8x16_t to_fours = {0, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12};
    uint8x16_t bytes = c == 4 ? vld1q_u8(source) : vqtbl1q_u8(vld1q_u8(source), to_fours);
    int16x8_t early = (int16x8_t)vmovl_u8(vget_low_u8(bytes)), late = (int16x8_t)vmovl_high_u8(bytes);
    int16x4_t factors = vld1_s16(weights);
    sum = vmlal_lane_s16(sum, vget_low_s16(early), factors, 0);
    sum = vmlal_high_lane_s16(sum, early, factors, 1);
    sum = vmlal_lane_s16(sum, vget_low_s16(late), factors, 2);
    return vmlal_high_lane_s16(sum, late, factors, 3);
}

/* Pixels of `c` channels, 3 or 4: two positions at a time. */
static inline __attribute__((always_inline)) int64_t
ct_resample_level_pairs(float *target, const uint8_t *source, const ct_taps *taps, int c, int64_t fours) {
    const int fraction_bits = taps->fraction_bits;
    const int64_t *starts = taps->starts, width = taps->width, end = taps->size & ~(int64_t)1;
    const int16_t *weights = taps->fixed_weights;
    for (int64_t i = 0; i < end; i += 2, weights += 2 * width) {
        int32x4_t first = {0}, second = {0};
        for (int64_t tap = 0; tap < 4 * fours; tap += 4) {
            first = ct_add_pixels(first, source + (starts[i] + tap) * c, weights + 2 * tap, c);
            second = ct_add_pixels(second, source + (starts[i + 1] + tap) * c, weights + 2 * tap + 4, c);
        }
        vst1q_f32(target + i * c, ct_to_levels(first, fraction_bits));
        vst1q_f32(target + (i + 1) * c, ct_to_levels(second, fraction_bits));
    }
    return end;
}
#endif

#ifdef CT_HAS_TAP_LOOPS
static inline __attribute__((always_inline)) int64_t
ct_resample_by_width(float *target, const uint8_t *source, const ct_taps *taps, int channels) {
    const int64_t fours = (taps->largest_count + 3) / 4;
    if (channels == 1 && fours == 1) return ct_resample_level_plane(target, source, taps, 1);
    if (channels == 1) return ct_resample_level_plane(target, source, taps, fours);
    switch (fours) {
    case 1: return ct_resample_level_pairs(target, source, taps, channels, 1);
    case 2: return ct_resample_level_pairs(target, source, taps, channels, 2);
    case 3: return ct_resample_level_pairs(target, source, taps, channels, 3);
    default: return ct_resample_level_pairs(target, source, taps, channels, fours);
    }
}
#endif

/* Bytes to whole grey levels by the fixed-point weights, where `ct_can_resample_levels`.
 *
 * Both rows need room after them: the source for `largest_count` + 5 pixels, the target for one float. */
static inline int64_t
ct_resample_levels(float *target, const uint8_t *source, const ct_taps *taps, int channels) {
#ifdef CT_HAS_TAP_LOOPS
    if (channels == 1) return ct_resample_by_width(target, source, taps, 1);
    if (channels == 3) return ct_resample_by_width(target, source, taps, 3);
    return ct_resample_by_width(target, source, taps, 4);
#else
    return 0;
#endif
}

static inline int ct_can_resample_levels(const ct_taps *taps, int64_t channels) {
#ifdef CT_HAS_TAP_LOOPS
    return taps->fixed_weights && (channels == 1 || channels == 3 || channels == 4);
#else
    return 0;
#endif
}

/* Rounds halves up, and clamps to 0..255. */
static inline int64_t ct_round_to_bytes(uint8_t *target, const float *source, int64_t count) {
    int64_t i = 0;
#ifdef __AVX2__
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    for (; i + 32 <= count; i += 32) {
        __m256i x[4];
        for (int k = 0; k < 4; k++) x[k] = _mm256_cvttps_epi32(_mm256_loadu_ps(source + i + 8 * k) + 0.5f);
        __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(x[0], x[1]), _mm256_packs_epi32(x[2], x[3]));
        _mm256_storeu_si256((__m256i *)(target + i), _mm256_permutevar8x32_epi32(bytes, order));
    }
#elif defined(__aarch64__)
    for (; i + 16 <= count; i += 16) {
        int32x4_t x[4];
        for (int k = 0; k < 4; k++) x[k] = vcvtq_s32_f32(vld1q_f32(source + i + 4 * k) + 0.5f);
        uint16x8_t low = vqmovun_high_s32(vqmovun_s32(x[0]), x[1]), high = vqmovun_high_s32(vqmovun_s32(x[2]), x[3]);
        vst1q_u8(target + i, vqmovn_high_u16(vqmovn_u16(low), high));
    }
#endif
    return i;
}

#endif
