/* Vector loops over one run of adjacent elements, of the kinds that a compiler may not reorder itself. */
#ifndef CT_RUNS_H
#define CT_RUNS_H

#include <stdint.h>
#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define CT_ALWAYS_INLINE static inline __attribute__((always_inline))

#ifdef __AVX2__
#define CT_VECTOR_BYTES 32
#define CT_X86(name) _mm256_##name
#define CT_EITHER_NAN(suffix, a, b) (ct_mask) _mm256_cmp_##suffix(a, b, _CMP_UNORD_Q)
#else
#define CT_VECTOR_BYTES 16
#define CT_X86(name) _mm_##name
#define CT_EITHER_NAN(suffix, a, b) ((ct_mask)(a != a) | (ct_mask)(b != b))
#endif

#define CT_VECTOR(T) T __attribute__((vector_size(CT_VECTOR_BYTES), aligned(1)))
#define CT_LANES(T) (int)(CT_VECTOR_BYTES / sizeof(T))

typedef CT_VECTOR(long long) ct_mask;

/* For buffers on the stack: a vector that straddles two cache lines is slow to store. */
typedef struct { _Alignas(64) char bytes[64]; } ct_cache_line;

#define CT_NEVER_NAN(suffix, a, b) (ct_mask){0}
#define CT_SELECT(mask, a, b) (__typeof__(a))((ct_mask)(b) ^ ((mask) & ((ct_mask)(a) ^ (ct_mask)(b))))
#define CT_PICK(suffix, a, b) CT_SELECT(highest ? (ct_mask)(a > b) : (ct_mask)(a < b), a, b)

#ifdef __x86_64__
#define CT_PICK_REAL(suffix, a, b) (highest ? CT_X86(max_##suffix)(a, b) : CT_X86(min_##suffix)(a, b))
CT_ALWAYS_INLINE uint32_t ct_set_bytes(ct_mask mask) { return CT_X86(movemask_epi8)(mask); }
#elif defined(__aarch64__)
#define CT_NEON_ps(name, a, b) name##_f32((float32x4_t)(a), (float32x4_t)(b))
#define CT_NEON_pd(name, a, b) name##_f64((float64x2_t)(a), (float64x2_t)(b))
#define CT_NEON_epi16(name, a, b) name##_s16((int16x8_t)(a), (int16x8_t)(b))
#define CT_NEON_epi32(name, a, b) name##_s32((int32x4_t)(a), (int32x4_t)(b))
#define CT_PICK_REAL(suffix, a, b) \
    (__typeof__(a))(highest ? CT_NEON_##suffix(vmaxq, a, b) : CT_NEON_##suffix(vminq, a, b))
/* Gathering the bits is slow here, and most masks are empty. */
CT_ALWAYS_INLINE uint32_t ct_set_bytes(ct_mask mask) {
    if (!vget_lane_u64((uint64x1_t)vshrn_n_u16((uint16x8_t)mask, 4), 0)) return 0;
    uint8x16_t bits = (uint8x16_t)mask & (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
}
#else
#define CT_PICK_REAL CT_PICK
CT_ALWAYS_INLINE uint32_t ct_set_bytes(ct_mask mask) {
    uint32_t bits = 0;
    if (mask[0] | mask[1])
        for (int byte = 0; byte < 16; byte++) bits |= (uint32_t)(mask[byte / 8] >> byte % 8 * 8 & 1) << byte;
    return bits;
}
#endif

#ifdef __AVX2__
#define CT_PICK_INTEGER(suffix, a, b) (__typeof__(a))CT_PICK_REAL(suffix, (ct_mask)(a), (ct_mask)(b))
#elif defined(__aarch64__)
#define CT_PICK_INTEGER CT_PICK_REAL
#else
#define CT_PICK_INTEGER CT_PICK
#endif

/* For a loop that reads four vectors a turn. The hardware's own prefetching stops at each page. */
CT_ALWAYS_INLINE void ct_prefetch_ahead(const void *next) {
    for (int line = 0; line < 4 * CT_VECTOR_BYTES; line += 64)
        __builtin_prefetch((const void *)((uintptr_t)next + 2048 + line));
}

/* Above and below also hold where either side is NaN. */
enum { CT_EQUAL, CT_ABOVE, CT_BELOW };

/* The first position whose element has that relation to `*wanted`, else `count`. */
#define CT_DEFINE_FIND(T)                                                                                  \
    typedef CT_VECTOR(T) ct_vector_##T;                                                                    \
    CT_ALWAYS_INLINE uint64_t ct_match_##T(const T *run, T value, int relation) {                          \
        ct_vector_##T x = *(const ct_vector_##T *)run;                                                     \
        if (relation == CT_EQUAL) return ct_set_bytes((ct_mask)(x == value));                              \
        return ct_set_bytes(~(relation == CT_ABOVE ? (ct_mask)(x <= value) : (ct_mask)(x >= value)));      \
    }                                                                                                      \
    CT_ALWAYS_INLINE int64_t ct_find_##T(const T *run, int64_t count, const T *wanted, int relation) {     \
        const T value = *wanted;                                                                           \
        int64_t i = 0;                                                                                     \
        for (; i + 2 * CT_LANES(T) <= count; i += 2 * CT_LANES(T)) {                                       \
            uint64_t first = ct_match_##T(run + i, value, relation);                                       \
            uint64_t second = ct_match_##T(run + i + CT_LANES(T), value, relation);                        \
            if (first | second) return i + __builtin_ctzll(first | second << CT_VECTOR_BYTES) / sizeof(T); \
        }                                                                                                  \
        for (; i < count && count >= CT_LANES(T); i += CT_LANES(T)) {                                      \
            i = i + CT_LANES(T) <= count ? i : count - CT_LANES(T);                                        \
            uint64_t bytes = ct_match_##T(run + i, value, relation);                                       \
            if (bytes) return i + __builtin_ctzll(bytes) / sizeof(T);                                      \
        }                                                                                                  \
        for (; i < count; i++)                                                                             \
            if (relation == CT_EQUAL ? run[i] == value                                                     \
                                     : !(relation == CT_ABOVE ? run[i] <= value : run[i] >= value))        \
                break;                                                                                     \
        return i;                                                                                          \
    }

/* AVX-512 takes the long stretches of sums and float extremes. Each step is then folded to the usual width,
 * which short runs and tails keep. */
#ifdef __AVX512F__
#define CT_WIDE(T) T __attribute__((vector_size(64), aligned(1)))
#define CT_HALF(T, wide, which) (((const ct_vector_##T *)&(wide))[which])
#define CT_FOLD_WIDE(T)                                                                         \
    if (count >= 16 * CT_LANES(T)) {                                                            \
        typedef CT_WIDE(T) vector;                                                              \
        vector wide[CT_STREAMS];                                                                \
        CT_EACH_RUN wide[r] = (vector){0} + (T)multiply;                                        \
        for (; count >= 8 * CT_LANES(T); count -= 8 * CT_LANES(T), run += 8 * CT_LANES(T))      \
            CT_EACH_RUN {                                                                       \
                const vector *x = (const vector *)(run + r * step);                             \
                wide[r] = CT_JOIN(wide[r], CT_JOIN(CT_JOIN(x[0], x[1]), CT_JOIN(x[2], x[3])));  \
            }                                                                                   \
        CT_EACH_RUN totals[r] = CT_JOIN(CT_HALF(T, wide[r], 0), CT_HALF(T, wide[r], 1));        \
    }
#define CT_PICK_WIDE(suffix, a, b) (highest ? _mm512_max_##suffix(a, b) : _mm512_min_##suffix(a, b))
#define CT_EXTREME_WIDE(T, suffix)                                                              \
    if (count >= 32 * CT_LANES(T)) {                                                            \
        CT_WIDE(T) even = _mm512_loadu_##suffix(next), odd = even;                              \
        for (; count >= 4 * CT_LANES(T); count -= 4 * CT_LANES(T), next += 4) {                 \
            CT_WIDE(T) x = _mm512_loadu_##suffix(next), y = _mm512_loadu_##suffix(next + 2);    \
            ct_prefetch_ahead(next);                                                            \
            if (_mm512_cmp_##suffix##_mask(x, y, _CMP_UNORD_Q)) return (T)__builtin_nan("");    \
            even = CT_PICK_WIDE(suffix, even, x), odd = CT_PICK_WIDE(suffix, odd, y);           \
        }                                                                                       \
        even = CT_PICK_WIDE(suffix, even, odd);                                                 \
        c = CT_HALF(T, even, 0), d = CT_HALF(T, even, 1);                                       \
    }
#else
#define CT_FOLD_WIDE(T)
#define CT_EXTREME_WIDE(T, suffix)
#endif
#define CT_NEVER_WIDE(T, suffix)

/* The sums or products of up to CT_STREAMS runs that lie `step` elements apart. Memory delivers several
 * distant runs sooner than one, and each result is the same as on its own. */
#define CT_STREAMS 4
#define CT_EACH_RUN _Pragma("GCC unroll 4") for (int r = 0; r < runs; r++)
#define CT_JOIN(a, b) (multiply ? (a) * (b) : (a) + (b))
#define CT_DEFINE_FOLD(T)                                                                            \
    CT_ALWAYS_INLINE void ct_fold_runs_##T(const T *run, int64_t count, int64_t step, int runs,      \
                                           int multiply, T *results) {                               \
        ct_vector_##T totals[CT_STREAMS];                                                            \
        T rests[CT_STREAMS], lanes[CT_LANES(T)];                                                     \
        CT_EACH_RUN totals[r] = (ct_vector_##T){0} + (T)multiply, rests[r] = multiply;               \
        CT_FOLD_WIDE(T)                                                                              \
        for (; count >= 4 * CT_LANES(T); count -= 4 * CT_LANES(T), run += 4 * CT_LANES(T))           \
            CT_EACH_RUN {                                                                            \
                const ct_vector_##T *x = (const ct_vector_##T *)(run + r * step);                    \
                totals[r] = CT_JOIN(totals[r], CT_JOIN(CT_JOIN(x[0], x[1]), CT_JOIN(x[2], x[3])));   \
            }                                                                                        \
        for (; count >= CT_LANES(T); count -= CT_LANES(T), run += CT_LANES(T))                       \
            CT_EACH_RUN totals[r] = CT_JOIN(totals[r], *(const ct_vector_##T *)(run + r * step));    \
        for (int i = 0; i < count; i++) CT_EACH_RUN rests[r] = CT_JOIN(rests[r], run[r * step + i]); \
        CT_EACH_RUN {                                                                                \
            *(ct_vector_##T *)lanes = totals[r];                                                     \
            for (int half = CT_LANES(T) / 2; half > 0; half /= 2)                                    \
                for (int i = 0; i < half; i++) lanes[i] = CT_JOIN(lanes[i], lanes[i + half]);        \
            results[r] = CT_JOIN(lanes[0], rests[r]);                                                \
        }                                                                                            \
    }                                                                                                \
    CT_ALWAYS_INLINE T ct_fold_##T(const T *run, int64_t count, int multiply) {                      \
        T result;                                                                                    \
        ct_fold_runs_##T(run, count, 0, 1, multiply, &result);                                       \
        return result;                                                                               \
    }

/* The highest or lowest of one or more elements; NaN if any is. The last vector may overlap others. */
#define CT_DEFINE_EXTREME(T, suffix, PICK, NANS, WIDE)                                                  \
    CT_ALWAYS_INLINE T ct_extreme_##T(const T *run, int64_t count, int highest) {                       \
        T best = run[0], lanes[CT_LANES(T)];                                                            \
        if (count < CT_LANES(T)) {                                                                      \
            for (int i = 1; i < count; i++)                                                             \
                if ((highest ? run[i] > best : run[i] < best) || __builtin_isnan((double)run[i]))       \
                    best = run[i];                                                                      \
            return best;                                                                                \
        }                                                                                               \
        const ct_vector_##T *next = (const ct_vector_##T *)run;                                         \
        ct_vector_##T a = *next, b = *(const ct_vector_##T *)(run + count - CT_LANES(T)), c = a, d = b; \
        ct_mask nans = NANS(suffix, a, b);                                                              \
        WIDE(T, suffix)                                                                                 \
        for (; count >= 4 * CT_LANES(T); count -= 4 * CT_LANES(T), next += 4) {                         \
            ct_prefetch_ahead(next);                                                                    \
            a = PICK(suffix, a, next[0]), b = PICK(suffix, b, next[1]);                                 \
            c = PICK(suffix, c, next[2]), d = PICK(suffix, d, next[3]);                                 \
            nans |= NANS(suffix, next[0], next[1]) | NANS(suffix, next[2], next[3]);                    \
        }                                                                                               \
        for (; count >= CT_LANES(T); count -= CT_LANES(T), next++)                                      \
            a = PICK(suffix, a, *next), nans |= NANS(suffix, *next, *next);                             \
        if (ct_set_bytes(nans)) return (T)__builtin_nan("");                                            \
        a = PICK(suffix, a, b), c = PICK(suffix, c, d);                                                 \
        *(ct_vector_##T *)lanes = PICK(suffix, a, c);                                                   \
        for (int half = CT_LANES(T) / 2; half > 0; half /= 2)                                           \
            for (int i = 0; i < half; i++) {                                                            \
                T x = lanes[i], y = lanes[i + half];                                                    \
                lanes[i] = (highest ? x > y : x < y) ? x : y;                                           \
            }                                                                                           \
        return lanes[0];                                                                                \
    }

CT_DEFINE_FIND(uint8_t)
CT_DEFINE_FIND(int8_t)
CT_DEFINE_FIND(int16_t)
CT_DEFINE_FIND(int32_t)
CT_DEFINE_FIND(int64_t)
CT_DEFINE_FIND(uint64_t)
CT_DEFINE_FIND(float)
CT_DEFINE_FIND(double)
CT_DEFINE_FOLD(int64_t)
CT_DEFINE_FOLD(float)
CT_DEFINE_FOLD(double)
CT_DEFINE_EXTREME(int16_t, epi16, CT_PICK_INTEGER, CT_NEVER_NAN, CT_NEVER_WIDE)
CT_DEFINE_EXTREME(int32_t, epi32, CT_PICK_INTEGER, CT_NEVER_NAN, CT_NEVER_WIDE)
CT_DEFINE_EXTREME(int64_t, , CT_PICK, CT_NEVER_NAN, CT_NEVER_WIDE)
CT_DEFINE_EXTREME(float, ps, CT_PICK_REAL, CT_EITHER_NAN, CT_EXTREME_WIDE)
CT_DEFINE_EXTREME(double, pd, CT_PICK_REAL, CT_EITHER_NAN, CT_EXTREME_WIDE)

#define ct_find(run, ...)                                                                        \
    _Generic(*(run), uint8_t: ct_find_uint8_t, int8_t: ct_find_int8_t, int16_t: ct_find_int16_t, \
             int32_t: ct_find_int32_t, int64_t: ct_find_int64_t, uint64_t: ct_find_uint64_t,     \
             float: ct_find_float, double: ct_find_double)(run, __VA_ARGS__)
#define CT_FOR_WIDE(name) int64_t: name##_int64_t, float: name##_float, double: name##_double
#define ct_fold(run, ...) _Generic(*(run), CT_FOR_WIDE(ct_fold))(run, __VA_ARGS__)
#define ct_fold_runs(run, ...) _Generic(*(run), CT_FOR_WIDE(ct_fold_runs))(run, __VA_ARGS__)
#define ct_extreme(run, ...)                                                                             \
    _Generic(*(run), int16_t: ct_extreme_int16_t, int32_t: ct_extreme_int32_t, CT_FOR_WIDE(ct_extreme))( \
        run, __VA_ARGS__)

#endif
