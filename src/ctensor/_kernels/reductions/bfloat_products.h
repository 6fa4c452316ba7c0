/* Tiles of a bfloat16 matrix product, by the instruction that multiplies pairs and adds them in float32.
 * As in PyTorch, it takes subnormal numbers for zero. */
#include <stdint.h>
#include <string.h>

enum { CT_TILE_ROWS = 6, CT_TILE_COLUMNS = 64 };

#ifdef __AVX512F__
#include <cpuid.h>
#include <immintrin.h>

static inline int ct_multiplies_pairs(void) {
    unsigned a, b, c, d;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && a >= 1 && __get_cpuid_count(7, 1, &a, &b, &c, &d) && a >> 5 & 1;
}

#define CT_EACH(i, count) _Pragma("GCC unroll 6") for (int i = 0; i < (count); i++)

/* Adds the products of `width` elements of each row, which are one pair or the half of one. */
#define CT_ADD_PAIRS(width)                                                                          \
    CT_EACH(r, CT_TILE_ROWS) {                                                                       \
        uint32_t pair = 0;                                                                           \
        memcpy(&pair, lines[r] + k, 2 * width);                                                      \
        __m512i spread = _mm512_set1_epi32(pair);                                                    \
        CT_EACH(v, vectors)                                                                          \
            __asm__("vdpbf16ps %2, %1, %0"                                                           \
                    : "+v"(sums[r][v])                                                               \
                    : "v"(spread), "v"(_mm512_loadu_si512(panel + k / 2 * CT_TILE_COLUMNS + 16 * v))); \
    }

static inline __attribute__((always_inline)) void ct_multiply_vectors(
    float *out, int64_t out_stride, const uint16_t *left, int64_t stride, const uint32_t *panel, int64_t inner,
    int rows, int columns, const int vectors
) {
    __m512 sums[CT_TILE_ROWS][4];
    const uint16_t *lines[CT_TILE_ROWS];
    int64_t k = 0;
    CT_EACH(r, CT_TILE_ROWS) {
        lines[r] = left + (r < rows ? r : 0) * stride;
        CT_EACH(v, vectors) sums[r][v] = _mm512_setzero_ps();
    }
    for (; k + 2 <= inner; k += 2) CT_ADD_PAIRS(2)
    if (k < inner) CT_ADD_PAIRS(1)
    const __mmask16 last = 0xffff >> (16 * vectors - columns);
    CT_EACH(r, CT_TILE_ROWS) CT_EACH(v, vectors)
        if (r < rows) _mm512_mask_storeu_ps(out + r * out_stride + 16 * v, v + 1 < vectors ? 0xffff : last, sums[r][v]);
}

/* A row of the panel holds two rows of the right matrix, as a pair for each column. */
static inline void ct_multiply_tile(
    float *out, int64_t out_stride, const uint16_t *left, int64_t stride, const uint32_t *panel, int64_t inner,
    int rows, int columns
) {
    if (columns > 48) ct_multiply_vectors(out, out_stride, left, stride, panel, inner, rows, columns, 4);
    else if (columns > 32) ct_multiply_vectors(out, out_stride, left, stride, panel, inner, rows, columns, 3);
    else if (columns > 16) ct_multiply_vectors(out, out_stride, left, stride, panel, inner, rows, columns, 2);
    else ct_multiply_vectors(out, out_stride, left, stride, panel, inner, rows, columns, 1);
}
#else
#define ct_multiplies_pairs() 0
static inline void ct_multiply_tile(
    float *out, int64_t out_stride, const uint16_t *left, int64_t stride, const uint32_t *panel, int64_t inner,
    int rows, int columns
) {}
#endif
