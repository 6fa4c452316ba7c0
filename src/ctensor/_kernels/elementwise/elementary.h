/* Elementary functions without branches or calls, so that loops over them vectorise. Each reduces its
 * argument to a short interval and sums a Taylor series there. The file includes itself once for each type. */
#ifndef CT_ELEMENTARY_H
#define CT_ELEMENTARY_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define CT_HAS_FMA 1
#define ct_multiply_add(a, b, c) CT_BY_TYPE(fma, a)(a, b, c)
#else
#define CT_HAS_FMA 0
#define ct_multiply_add(a, b, c) ((a) * (b) + (c))
#endif

#define CT_BY_TYPE(name, x) _Generic(x, float: name##f, default: name)
#define ct_fabs(x) CT_BY_TYPE(fabs, x)(x)
#define ct_copysign(x, y) CT_BY_TYPE(copysign, x)(x, y)
#define ct_sqrt(x) CT_BY_TYPE(sqrt, x)(x)
#define ct_floor(x) CT_BY_TYPE(floor, x)(x)
#define ct_ceil(x) CT_BY_TYPE(ceil, x)(x)
#define ct_trunc(x) CT_BY_TYPE(trunc, x)(x)
#define ct_rint(x) CT_BY_TYPE(rint, x)(x)
#define ct_fmod(x, y) CT_BY_TYPE(fmod, x)(x, y)
#define ct_pow(x, y) CT_BY_TYPE(pow, x)(x, y)
#define ct_exp(x) CT_BY_TYPE(ct_own_exp, x)(x)
#define ct_log(x) CT_BY_TYPE(ct_own_log, x)(x)
#define ct_log2(x) CT_BY_TYPE(ct_own_log2, x)(x)
#define ct_log10(x) CT_BY_TYPE(ct_own_log10, x)(x)
#define ct_log1p(x) CT_BY_TYPE(ct_own_log1p, x)(x)
#define ct_tanh(x) CT_BY_TYPE(ct_own_tanh, x)(x)
#define ct_sigmoid(x) CT_BY_TYPE(ct_own_sigmoid, x)(x)
#define ct_shifted_sine(x, quarter_turns) CT_BY_TYPE(ct_own_shifted_sine, x)(x, quarter_turns)

#define CT_LARGEST_REDUCED_ANGLE 0x1p20
#define CT_INLINE static inline __attribute__((always_inline))

static const double ct_inverse_factorials[] = {
    1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
    1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800, 1.0 / 87178291200,
    1.0 / 1307674368000, 1.0 / 20922789888000, 1.0 / 355687428096000,
};

#define PICK(for_float, for_double) ((REAL)(sizeof(REAL) == 4 ? (for_float) : (for_double)))
#define MANTISSA (sizeof(REAL) == 4 ? 23 : 52)
#define BIAS (sizeof(REAL) == 4 ? 127 : 1023)
#define INTEGER_SHIFT PICK(0x1p23, 0x1p52) /* adding it leaves the nearest integer in the low bits */
#define LN2_HIGH PICK(0x1.62e4p-1, 0x1.62e42feep-1) /* short enough for exact multiples */
#define LN2_LOW PICK(1.42860682030941723212e-6, 1.90821492927058770002e-10)

#define REAL float
#define BITS uint32_t
#define OWN(name) ct_own_##name##f
#include "elementary.h"
#define REAL double
#define BITS uint64_t
#define OWN(name) ct_own_##name
#include "elementary.h"

#undef PICK
#undef MANTISSA
#undef BIAS
#undef INTEGER_SHIFT
#undef LN2_HIGH
#undef LN2_LOW

#elif defined(OWN)

CT_INLINE BITS OWN(bits)(REAL value) {
    BITS bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

CT_INLINE REAL OWN(real)(BITS bits) {
    REAL value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* 1/first! + x/(first + step)! + x^2/(first + 2 step)! + ... up to last! */
CT_INLINE REAL OWN(series)(REAL x, int first, int last, int step) {
    REAL sum = (REAL)ct_inverse_factorials[last];
    _Pragma("GCC unroll 16") for (int term = last - step; term >= first; term -= step)
        sum = ct_multiply_add(sum, x, (REAL)ct_inverse_factorials[term]);
    return sum;
}

/* Splits exp(x) into 2^n (1 + result). The low bits of `exponent` are n + bias. */
CT_INLINE REAL OWN(split_exp)(REAL x, int bias, BITS *exponent) {
    REAL shifted = ct_multiply_add(x, (REAL)M_LOG2E, INTEGER_SHIFT + bias);
    REAL n = shifted - (INTEGER_SHIFT + bias);
    REAL rest = ct_multiply_add(n, -LN2_LOW, ct_multiply_add(n, -LN2_HIGH, x));
    *exponent = OWN(bits)(shifted);
    return ct_multiply_add(rest * rest, OWN(series)(rest, 2, (int)PICK(7, 13), 1), rest);
}

CT_INLINE REAL OWN(exp)(REAL x) {
    BITS exponent;
    REAL fraction = OWN(split_exp)(x, 2 * BIAS, &exponent);
    /* 2^n goes in two halves, as it may itself be out of range. */
    REAL half = OWN(real)(exponent >> 1 << MANTISSA), other = OWN(real)((exponent + 1) >> 1 << MANTISSA);
    REAL result = ct_multiply_add(fraction, half, half) * other;
    result = x < PICK(-104, -746) ? 0 : result;
    return x > PICK(89, 710) ? (REAL)INFINITY : result;
}

CT_INLINE REAL OWN(sigmoid)(REAL x) { return 1 / (1 + OWN(exp)(-x)); }

CT_INLINE REAL OWN(tanh)(REAL x) {
    BITS exponent;
    REAL magnitude = ct_fabs(x), fraction = OWN(split_exp)(2 * magnitude, BIAS, &exponent);
    REAL power = OWN(real)(exponent << MANTISSA), exp_minus_one = ct_multiply_add(fraction, power, power - 1);
    REAL result = exp_minus_one / (exp_minus_one + 2);
    return ct_copysign(magnitude > 20 ? 1 : result, x);
}

/* scale (log(x) + correction), from x = 2^n m with m near 1, and log(m) = 2 atanh((m - 1) / (m + 1)).
 * That of 2 is `high + scale low`, where multiples of `high` are exact: so are the results for powers of the base. */
CT_INLINE REAL OWN(scaled_log)(REAL x, REAL correction, REAL scale, REAL high, REAL low) {
    int subnormal = x < PICK(0x1p-126, 0x1p-1022);
    BITS lowest = OWN(bits)((REAL)M_SQRT1_2);
    BITS bits = OWN(bits)(x * (subnormal ? INTEGER_SHIFT : 1)) + (OWN(bits)(1) - lowest);
    REAL n = OWN(real)(bits >> MANTISSA | OWN(bits)(INTEGER_SHIFT));
    n -= subnormal ? INTEGER_SHIFT + BIAS + MANTISSA : INTEGER_SHIFT + BIAS;
    REAL excess = OWN(real)((bits & (((BITS)1 << MANTISSA) - 1)) + lowest) - 1;
    REAL ratio = excess / (excess + 2), square = ratio * ratio, sum = PICK(2.0 / 9, 2.0 / 21);
    _Pragma("GCC unroll 16") for (int odd = (int)PICK(7, 19); odd > 1; odd -= 2)
        sum = ct_multiply_add(sum, square, (REAL)2 / odd);
    REAL small = ct_multiply_add(ratio, ct_multiply_add(sum, square, -excess), ct_multiply_add(n, low, correction));
    REAL result = ct_multiply_add(n, high, (excess + small) * scale);
    REAL special = x == 0 ? -(REAL)INFINITY : x > 0 ? x : (REAL)NAN;
    return ((x > 0) & (x < (REAL)INFINITY)) ? result : special;
}

CT_INLINE REAL OWN(log)(REAL x) { return OWN(scaled_log)(x, 0, 1, LN2_HIGH, LN2_LOW); }

CT_INLINE REAL OWN(log2)(REAL x) { return OWN(scaled_log)(x, 0, (REAL)M_LOG2E, 1, 0); }

CT_INLINE REAL OWN(log10)(REAL x) {
    REAL high = PICK(0x1.344p-2, 0x1.34413509p-2), low = PICK(1.0603494110756586e-05, 1.2964324994415593e-10);
    return OWN(scaled_log)(x, 0, (REAL)M_LOG10E, high, low);
}

CT_INLINE REAL OWN(log1p)(REAL x) {
    REAL sum = 1 + x;
    return ct_copysign(OWN(scaled_log)(sum, (x - (sum - 1)) / sum, 1, LN2_HIGH, LN2_LOW), x);
}

/* sin(x + quarter_turns pi/2), for |x| up to CT_LARGEST_REDUCED_ANGLE. */
CT_INLINE REAL OWN(shifted_sine)(REAL x, int quarter_turns) {
    REAL shifted = ct_multiply_add(x, (REAL)M_2_PI, INTEGER_SHIFT * (REAL)1.5);
    BITS quadrant = OWN(bits)(shifted) + quarter_turns;
    /* pi/2 comes in pieces whose multiples are exact. */
    double n = shifted - INTEGER_SHIFT * (REAL)1.5, wide = ct_multiply_add(n, -0x1.921fb544p0, x);
    if (sizeof(REAL) == 4) wide = ct_multiply_add(n, -0x1.0b4611a626331p-34, wide);
    else wide = ct_multiply_add(n, -0x1.3198a2e037073p-69, ct_multiply_add(n, -0x1.0b4611a6p-34, wide));
    REAL rest = (REAL)wide, square = -(rest * rest);
    REAL sine = rest * ct_multiply_add(square, OWN(series)(square, 3, (int)PICK(9, 17), 2), (REAL)1);
    REAL cosine = ct_multiply_add(square, OWN(series)(square, 2, (int)PICK(10, 16), 2), (REAL)1);
    BITS odd = -(quadrant & 1), sign = quadrant >> 1 << (8 * sizeof(REAL) - 1);
    return OWN(real)(((OWN(bits)(cosine) & odd) | (OWN(bits)(sine) & ~odd)) ^ sign);
}

#undef REAL
#undef BITS
#undef OWN
#endif
