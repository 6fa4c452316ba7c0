/* Mask compaction, 32 bytes at a time. Returns how many elements it read, adds those that it kept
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
#else
#define ct_compact_wide(target, room, kept, source, mask, count, size) 0
#endif
