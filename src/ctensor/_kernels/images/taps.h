/* The weights that resample one axis, and the float32 loops that apply them along a row.
 *
 * The loops read and write whole vectors. Each stops before it would leave a row, and returns how many
 * positions it has finished. */
#ifndef CT_TAPS_H
#define CT_TAPS_H

#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX2__) || defined(__aarch64__)
#define CT_HAS_TAP_LOOPS
#endif

/* Position i of the result is the sum of counts[i] source positions from starts[i] on, each times its weight.
 * Each position has `width` weights: its own, then zeros. `width` is 1, 2 or a multiple of 4. */
typedef struct {
    int64_t *starts, *counts;
    void *weights;
    int64_t width, largest_count, source_size, size;
    /* NULL, or the weights times 2^fraction_bits. Two neighbouring positions take turns with four each. */
    int16_t *fixed_weights;
    int fraction_bits;
} ct_taps;

typedef float ct_four __attribute__((vector_size(16)));
typedef int32_t ct_four_bits __attribute__((vector_size(16)));
typedef uint64_t ct_two_pairs __attribute__((vector_size(16)));

static inline ct_four ct_load_four(const float *source) {
    ct_four values;
    memcpy(&values, source, sizeof values);
    return values;
}

static inline ct_four ct_load_pairs(const float *first, const float *second) {
    uint64_t low, high;
    memcpy(&low, first, sizeof low);
    memcpy(&high, second, sizeof high);
    return (ct_four)(ct_two_pairs){low, high};
}

/* A weight of 0 gives 0, so that a NaN does not spread beyond its own taps. */
static inline ct_four ct_weigh(ct_four values, const float *weights) {
    ct_four factors = ct_load_four(weights);
    return (ct_four)((ct_four_bits)(values * factors) & (factors != 0));
}

static inline ct_four ct_add_neighbours(ct_four a, ct_four b) {
    return (ct_four){a[0], a[2], b[0], b[2]} + (ct_four){a[1], a[3], b[1], b[3]};
}

/* How many positions, from the first on, can read `reach` source positions. */
static inline int64_t ct_positions_within(const ct_taps *taps, int64_t reach) {
    int64_t count = taps->size;
    while (count > 0 && taps->starts[count - 1] + reach > taps->source_size) count--;
    return count;
}

static inline __attribute__((always_inline)) int64_t
ct_resample_fours(float *target, const float *source, const ct_taps *taps, int64_t width) {
    const int64_t *starts = taps->starts;
    const float *weights = taps->weights;
    int64_t end = ct_positions_within(taps, width) & ~(int64_t)3;
    for (int64_t i = 0; i < end; i += 4, weights += 4 * width) {
        ct_four sums[4];
        if (width == 2) {
            sums[0] = ct_weigh(ct_load_pairs(source + starts[i], source + starts[i + 1]), weights);
            sums[1] = ct_weigh(ct_load_pairs(source + starts[i + 2], source + starts[i + 3]), weights + 4);
        } else {
            for (int k = 0; k < 4; k++)
                sums[k] = ct_weigh(ct_load_four(source + starts[i + k]), weights + k * width);
            for (int64_t tap = 4; tap < width; tap += 4)
                for (int k = 0; k < 4; k++)
                    sums[k] += ct_weigh(ct_load_four(source + starts[i + k] + tap),
                                        weights + k * width + tap);
            sums[0] = ct_add_neighbours(sums[0], sums[1]);
            sums[1] = ct_add_neighbours(sums[2], sums[3]);
        }
        ct_four four = ct_add_neighbours(sums[0], sums[1]);
        memcpy(target + i, &four, sizeof four);
    }
    return end;
}

/* A row of one channel: four positions at a time. */
static inline int64_t ct_resample_plane(float *target, const float *source, const ct_taps *taps) {
    if (taps->width == 1) return 0;
    if (taps->width == 2) return ct_resample_fours(target, source, taps, 2);
    if (taps->width == 4) return ct_resample_fours(target, source, taps, 4);
    return ct_resample_fours(target, source, taps, taps->width);
}

/* A row of pixels: four channels at a time. What spills into the next pixel is overwritten there. */
static inline __attribute__((always_inline)) int64_t
ct_resample_channels(float *target, const float *source, const ct_taps *taps, int64_t channels) {
    const int64_t *starts = taps->starts, *counts = taps->counts, width = taps->width;
    const int64_t spill = channels % 4 != 0, end = taps->size - spill, limit = taps->source_size - spill;
    const float *weights = taps->weights;
    int64_t i = 0;
    for (; i < end && starts[i] + counts[i] <= limit; i++, weights += width) {
        const int64_t start = starts[i], count = counts[i];
        for (int64_t channel = 0; channel < channels; channel += 4) {
            const float *pixel = source + start * channels + channel;
            ct_four sum = ct_load_four(pixel) * weights[0];
            for (int64_t tap = 1; tap < count; tap++)
                sum += ct_load_four(pixel + tap * channels) * weights[tap];
            memcpy(target + i * channels + channel, &sum, sizeof sum);
        }
    }
    return i;
}

#ifdef CT_HAS_TAP_LOOPS
/* Pixels of 3 or 4 channels, two taps at a time. Taps of weight 0 count, so all values must be finite. */
static inline __attribute__((always_inline)) int64_t
ct_resample_tap_pairs(float *target, const float *source, const ct_taps *taps, int channels, int64_t pairs) {
    const int64_t *starts = taps->starts, width = taps->width;
    const float *weights = taps->weights;
    int64_t end = ct_positions_within(taps, 2 * pairs + 1);
    if (end == taps->size) end--;
    for (int64_t i = 0; i < end; i++, weights += width) {
        const float *pixels = source + starts[i] * channels;
#ifdef __AVX2__
        const __m256i spread = _mm256_setr_epi32(0, 0, 0, channels == 3, 1, 1, 1, 1);
        __m256 sum = _mm256_setzero_ps();
        for (int64_t pair = 0; pair < pairs; pair++) {
            __m256 both = _mm256_castpd_ps(_mm256_broadcast_sd((const double *)(weights + 2 * pair)));
            sum = _mm256_fmadd_ps(
                _mm256_loadu_ps(pixels + 2 * pair * channels), _mm256_permutevar_ps(both, spread), sum);
        }
        __m128 first = _mm256_castps256_ps128(sum), second = _mm256_extractf128_ps(sum, 1);
        if (channels == 3) second = (__m128)_mm_alignr_epi8((__m128i)second, (__m128i)first, 12);
        _mm_storeu_ps(target + i * channels, first + second);
#else
        float32x4_t even = vdupq_n_f32(0), odd = even;
        for (int64_t tap = 0; tap < 2 * pairs; tap += 2) {
            float32x2_t both = vld1_f32(weights + tap);
            even = vfmaq_lane_f32(even, vld1q_f32(pixels + tap * channels), both, 0);
            odd = vfmaq_lane_f32(odd, vld1q_f32(pixels + (tap + 1) * channels), both, 1);
        }
        vst1q_f32(target + i * channels, even + odd);
#endif
    }
    return end;
}

static inline __attribute__((always_inline)) int64_t
ct_resample_finite(float *target, const float *source, const ct_taps *taps, int channels) {
    const int64_t pairs = (taps->largest_count + 1) / 2;
    switch (pairs) {
    case 1: return ct_resample_tap_pairs(target, source, taps, channels, 1);
    case 2: return ct_resample_tap_pairs(target, source, taps, channels, 2);
    case 3: return ct_resample_tap_pairs(target, source, taps, channels, 3);
    case 4: return ct_resample_tap_pairs(target, source, taps, channels, 4);
    case 5: return ct_resample_tap_pairs(target, source, taps, channels, 5);
    case 6: return ct_resample_tap_pairs(target, source, taps, channels, 6);
    default: return ct_resample_tap_pairs(target, source, taps, channels, pairs);
    }
}
#endif

static inline int64_t
ct_resample_pixels(float *target, const float *source, const ct_taps *taps, int64_t channels, int finite) {
#ifdef CT_HAS_TAP_LOOPS
    if (finite && channels == 3) return ct_resample_finite(target, source, taps, 3);
    if (finite && channels == 4) return ct_resample_finite(target, source, taps, 4);
#endif
    if (channels == 3) return ct_resample_channels(target, source, taps, 3);
    if (channels == 4) return ct_resample_channels(target, source, taps, 4);
    return ct_resample_channels(target, source, taps, channels);
}

#endif
