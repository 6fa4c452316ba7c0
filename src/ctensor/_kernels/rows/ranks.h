/* For each of `count` keys, how many of them are below it. Both arrays have room for 64 bytes more. */
#include <stdint.h>

#ifdef __AVX2__
#define CT_RANK_VECTORS 2
#else
#define CT_RANK_VECTORS 4
#endif

#define CT_DEFINE_COUNT_BELOW(T)                                                             \
    static inline void ct_count_below_##T(T *places, const T *keys, int64_t count) {         \
        typedef T vector __attribute__((vector_size(64 / CT_RANK_VECTORS), aligned(1)));     \
        for (int64_t first = 0; first < count; first += 64 / sizeof(T)) {                    \
            const vector *own = (const vector *)(keys + first);                              \
            vector below[CT_RANK_VECTORS] = {0};                                             \
            _Pragma("GCC unroll 4") for (int64_t i = 0; i < count; i++)                      \
                for (int v = 0; v < CT_RANK_VECTORS; v++) below[v] -= keys[i] < own[v];      \
            for (int v = 0; v < CT_RANK_VECTORS; v++) ((vector *)(places + first))[v] = below[v]; \
        }                                                                                    \
    }

CT_DEFINE_COUNT_BELOW(int32_t)
CT_DEFINE_COUNT_BELOW(int64_t)

#define ct_count_below(places, ...) \
    _Generic(*(places), int32_t: ct_count_below_int32_t, int64_t: ct_count_below_int64_t)(places, __VA_ARGS__)
