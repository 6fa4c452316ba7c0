/* The upper half of a product, which turns division by a constant into multiplication. */
#include <stdint.h>

static inline uint64_t ct_upper_product(uint64_t a, uint64_t b) { return (uint64_t)((unsigned __int128)a * b >> 64); }

/* 2^power / divisor, rounded up. It must fit 64 bits. */
static inline uint64_t ct_scaled_reciprocal(uint64_t divisor, int power) {
    return (uint64_t)((((unsigned __int128)1 << power) + divisor - 1) / divisor);
}
