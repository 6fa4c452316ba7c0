/* The element types that C lacks. */
#ifndef CT_ELEMENTS_H
#define CT_ELEMENTS_H

#include <stdint.h>
#include <string.h>

#include "dtype_table.h"

enum { CT_MOST_AXES = 32 };

/* Shared memory may hold any byte in a bool: all but zero are true. */
typedef struct { uint8_t byte; } bool8_t;
typedef struct { uint16_t bits; } half_t;
typedef struct { uint16_t bits; } bfloat_t;

static inline uint32_t ct_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float ct_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float half_to_float(half_t half) {
    uint32_t sign = (uint32_t)(half.bits & 0x8000) << 16, magnitude = half.bits & 0x7fff;
    uint32_t normal = (magnitude << 13) + ((127 - 15) << 23);
    uint32_t special = (magnitude << 13) | 0x7f800000;
    uint32_t subnormal = ct_float_bits((float)(int32_t)magnitude * 0x1p-24f);
    return ct_bits_float(sign | (magnitude < 0x400 ? subnormal : magnitude < 0x7c00 ? normal : special));
}

static inline half_t float_to_half(float value) {
    uint32_t bits = ct_float_bits(value), magnitude = bits & 0x7fffffff;
    uint32_t normal = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* Floats near one half are 2^-24 apart, as subnormal halves are, so the sum does the rounding. */
    uint32_t subnormal = ct_float_bits(ct_bits_float(magnitude) + 0.5f) - ct_float_bits(0.5f);
    uint32_t special = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    uint32_t rounded = magnitude < 0x38800000 ? subnormal : magnitude < 0x47800000 ? normal : special;
    return (half_t){(uint16_t)((bits >> 16 & 0x8000) | rounded)};
}

static inline float bfloat_to_float(bfloat_t value) { return ct_bits_float((uint32_t)value.bits << 16); }

static inline bfloat_t float_to_bfloat(float value) {
    uint32_t bits = ct_float_bits(value);
    return (bfloat_t){(uint16_t)(value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

#endif
