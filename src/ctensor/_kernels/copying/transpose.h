/* Transposes one square of elements in registers. Steps are in bytes. */
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

#define CT_ROW(bits) __m128i
#define CT_MIX_LOW(bits) _mm_unpacklo_epi##bits
#define CT_MIX_HIGH(bits) _mm_unpackhi_epi##bits
#elif defined(__aarch64__)
#include <arm_neon.h>

#define CT_ROW(bits) __typeof__(vdupq_n_u##bits(0))
#define CT_MIX_LOW(bits) vzip1q_u##bits
#define CT_MIX_HIGH(bits) vzip2q_u##bits
#endif

#ifdef CT_ROW
/* A square is one 16-byte register wide. Interleaving row i with row i + side / 2, as often as
 * the side has halvings, transposes it. */
#define CT_DEFINE_TRANSPOSE(bits)                                                                      \
    static inline void ct_transpose_##bits(char *target, int64_t target_step, const char *source,      \
                                           int64_t source_step) {                                      \
        enum { SIDE = 128 / bits };                                                                    \
        CT_ROW(bits) rows[SIDE], mixed[SIDE];                                                          \
        _Pragma("GCC unroll 16") for (int i = 0; i < SIDE; i++)                                        \
            memcpy(rows + i, source + i * source_step, 16);                                            \
        _Pragma("GCC unroll 4") for (int left = SIDE; left > 1; left /= 2) {                           \
            _Pragma("GCC unroll 8") for (int i = 0; i < SIDE / 2; i++) {                               \
                mixed[2 * i] = CT_MIX_LOW(bits)(rows[i], rows[i + SIDE / 2]);                          \
                mixed[2 * i + 1] = CT_MIX_HIGH(bits)(rows[i], rows[i + SIDE / 2]);                      \
            }                                                                                          \
            _Pragma("GCC unroll 16") for (int i = 0; i < SIDE; i++) rows[i] = mixed[i];                \
        }                                                                                              \
        _Pragma("GCC unroll 16") for (int i = 0; i < SIDE; i++)                                        \
            memcpy(target + i * target_step, rows + i, 16);                                            \
    }
#else
#define CT_DEFINE_TRANSPOSE(bits)                                                                      \
    static inline void ct_transpose_##bits(char *target, int64_t target_step, const char *source,      \
                                           int64_t source_step) {                                      \
        for (int i = 0; i < 128 / bits; i++)                                                           \
            for (int j = 0; j < 128 / bits; j++)                                                       \
                memcpy(target + i * target_step + j * (bits / 8), source + j * source_step + i * (bits / 8), \
                       bits / 8);                                                                      \
    }
#endif

CT_DEFINE_TRANSPOSE(8)
CT_DEFINE_TRANSPOSE(16)
CT_DEFINE_TRANSPOSE(32)
CT_DEFINE_TRANSPOSE(64)
