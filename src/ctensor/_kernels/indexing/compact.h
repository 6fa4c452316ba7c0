/* Mask compaction, a register at a time. Returns how many elements it read, adds those that it kept
 * to `*kept`, and leaves the rest to the caller. It writes nothing past `room` elements. */
#include <stdint.h>

#ifdef __AVX2__
#include <immintrin.h>

/* For each set of eight lanes, the numbers of those in it, packed to the front. */
static uint64_t ct_lane_orders[256];

__attribute__((constructor)) static void ct_make_lane_orders(void) {
    for (int set = 0; set < 256; set++)
        for (int lane = 7; lane >= 0; lane--)
            if (set >> lane & 1) ct_lane_orders[set] = ct_lane_orders[set] << 8 | lane;
}

static inline int64_t ct_compact_wide(char *target, int64_t room, int64_t *kept, const char *source,
                                      const uint8_t *mask, int64_t count, int size) {
    static const uint8_t doubled[16] = {0, 3, 12, 15, 48, 51, 60, 63, 192, 195, 204, 207, 240, 243, 252, 255};
    const int lanes = 32 / size;
    int64_t read = 0, written = 0;
    for (; read + 32 <= count && written + 32 <= room; read += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(mask + read));
        uint32_t chosen = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
        for (int first = 0; chosen && first < 32; first += lanes) {
            unsigned set = chosen >> first & ((1u << lanes) - 1);
            __m128i order = _mm_cvtsi64_si128(ct_lane_orders[size == 8 ? doubled[set] : set]);
            __m256i values = _mm256_loadu_si256((const __m256i *)(source + (read + first) * size));
            _mm256_storeu_si256((__m256i *)(target + written * size),
                                _mm256_permutevar8x32_epi32(values, _mm256_cvtepu8_epi32(order)));
            written += __builtin_popcount(set);
        }
    }
    *kept += written;
    return read;
}
#elif defined(__aarch64__)
#include "ctensor/_kernels/reductions/runs.h"

/* For each set of four lanes, the numbers of their bytes, packed to the front. */
static uint32_t ct_byte_orders[16][4];

__attribute__((constructor)) static void ct_make_byte_orders(void) {
    for (int set = 0; set < 16; set++)
        for (int lane = 0, place = 0; lane < 4; lane++)
            if (set >> lane & 1) ct_byte_orders[set][place++] = 0x03020100 + lane * 0x04040404;
}

static inline int64_t ct_compact_wide(char *target, int64_t room, int64_t *kept, const char *source,
                                      const uint8_t *mask, int64_t count, int size) {
    static const uint8_t doubled[4] = {0, 3, 12, 15};
    static const uint8_t members[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const int lanes = 16 / size;
    int64_t read = 0, written = 0;
    for (; read + 16 <= count && written + 16 <= room; read += 16) {
        uint8x16_t bytes = vld1q_u8(mask + read);
        uint32_t chosen = ct_set_bytes((ct_mask)vtstq_u8(bytes, bytes));
        for (int first = 0; chosen && first < 16; first += lanes) {
            unsigned set = chosen >> first & ((1u << lanes) - 1);
            uint8x16_t order = (uint8x16_t)vld1q_u32(ct_byte_orders[size == 8 ? doubled[set] : set]);
            uint8x16_t values = vld1q_u8((const uint8_t *)source + (read + first) * size);
            vst1q_u8((uint8_t *)target + written * size, vqtbl1q_u8(values, order));
            written += members[set];
        }
    }
    *kept += written;
    return read;
}
#else
#define ct_compact_wide(target, room, kept, source, mask, count, size) 0
#endif
