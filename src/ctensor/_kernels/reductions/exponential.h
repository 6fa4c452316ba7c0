/* The exponential that softmax needs. With no large arguments to mind, it is shorter than ct_exp. */
#ifndef CT_EXPONENTIAL_H
#define CT_EXPONENTIAL_H

#include "ctensor/_kernels/elementwise/elementary.h"

/* For x <= 0 or NaN. e^x = 2^n e^r with |r| <= ln(2) / 2; adding `rounder` leaves n in the lowest bits.
 * The power is built 2^64 too large, so that a subnormal result needs no case of its own. */
#define CT_DEFINE_EXP(T, Bits, FRACTION, BIAS, DEGREE, VANISHES, LN2_HIGH, LN2_LOW)            \
    static inline __attribute__((always_inline)) T ct_exp_##T(T given) {                       \
        const T rounder = (T)((Bits)3 << (FRACTION - 1)), x = given < VANISHES ? 0 : given;    \
        T rounded = ct_multiply_add(x, (T)1.4426950408889634, rounder), n = rounded - rounder; \
        T r = ct_multiply_add(n, (T)-LN2_LOW, ct_multiply_add(n, (T)-LN2_HIGH, x));            \
        T series = (T)(ct_inverse_factorials[DEGREE] * 0x1p-64), power;                        \
        Bits bits;                                                                             \
        _Pragma("GCC unroll 16") for (int term = DEGREE - 1; term >= 0; term--)                \
            series = ct_multiply_add(series, r, (T)(ct_inverse_factorials[term] * 0x1p-64));   \
        memcpy(&bits, &rounded, sizeof bits);                                                  \
        bits = (bits + BIAS + 64) << FRACTION;                                                 \
        memcpy(&power, &bits, sizeof bits);                                                    \
        return given < VANISHES ? 0 : series * power;                                          \
    }

CT_DEFINE_EXP(float, uint32_t, 23, 127, 7, -104, 0x1.62e4p-1, 1.4286068203094172e-6)
CT_DEFINE_EXP(double, uint64_t, 52, 1023, 13, -746, 0x1.62e42feep-1, 1.9082149292705877e-10)

#endif
