"""Casts between any two dtypes, on adjacent elements."""

from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ctensor._kernels.copying.floats cimport LANES, Floats, load_floats, short_t, store_floats
from ctensor._kernels.loops cimport find_loop, refuse_dtype
from ctensor._runtime.elements cimport (
    BFLOAT16, BOOL, CODE_COUNT, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32,
    UINT64, bfloat_t, bfloat_to_float, bool8_t, float_to_bfloat, float_to_half, half_t, half_to_float,
    is_integer, is_short_float, itemsize, real_t,
)


cdef extern from "ctensor/_kernels/copying/short_copy.h" nogil:
    void copy_long "ct_copy_long"(char* target, const char* source, int64_t count)

cdef extern from "ctensor/_kernels/copying/truncation.h" nogil:
    # Macros, which take a float as it is.
    int32_t to_int32 "ct_to_int32"(double value)
    int64_t to_int64 "ct_to_int64"(double value)

cdef extern from * nogil:
    """
    /* Keeps a loop scalar. For arm64, Clang's vector code would go by way of double, and round twice. */
    #define ct_wide_to_float(value) \\
        ({ __typeof__(+(value)) wide = value; __asm__("" : "+r"(wide)); (float)wide; })
    """
    float wide_to_float "ct_wide_to_float"(...)

cdef enum:
    STAGE = 512

ctypedef fused source_t:
    bool8_t
    uint8_t
    int8_t
    int16_t
    int32_t
    int64_t
    float
    double
    uint16_t
    uint32_t
    uint64_t

# Integers wrap, so a target's sign matters only to what a float may hold.
ctypedef fused target_t:
    bool8_t
    uint8_t
    uint16_t
    int32_t
    int64_t
    float
    double

ctypedef void (*Cast)(char* target, const char* source, int64_t count) noexcept nogil

cdef void* CASTS[CODE_COUNT][CODE_COUNT]  # to the first dtype from the second


cdef void _cast(target_t* target, const source_t* source, int64_t count) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        if source_t is bool8_t:
            if target_t is bool8_t:
                target[i].byte = source[i].byte != 0
            else:
                target[i] = <target_t><int32_t>(source[i].byte != 0)
        elif target_t is bool8_t:
            target[i].byte = source[i] != 0
        elif (source_t is int64_t or source_t is uint64_t) and target_t is float:
            target[i] = wide_to_float(source[i])
        elif (source_t is not float and source_t is not double) or target_t is float or target_t is double:
            target[i] = <target_t>source[i]
        elif target_t is int64_t:
            target[i] = to_int64(source[i])
        else:
            target[i] = <target_t>to_int32(source[i])


cdef void _int64_to_real(real_t* target, const int64_t* source, int64_t count) noexcept nogil:
    """No vector instruction does this. But below 2 ** 51, adding to the bits of 1.5 * 2 ** 52 is exact."""
    cdef uint64_t bias_bits = 0x4338000000000000, bits, strayed
    cdef double bias = 1.5 * 2.0 ** 52, biased
    cdef int64_t i, length
    while count > 0:
        length, strayed = min(count, <int64_t>STAGE), 0
        for i in range(length):
            bits = bias_bits + <uint64_t>source[i]
            strayed |= bits ^ bias_bits
            memcpy(&biased, &bits, sizeof(double))
            target[i] = <real_t>(biased - bias)
        if strayed >> 52:
            _cast(target, source, count)
            return
        target, source, count = target + length, source + length, count - length


cdef void _real_to_uint32(uint32_t* target, const real_t* source, int64_t count) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        target[i] = <uint32_t>to_int64(source[i])


cdef void _real_to_uint64(uint64_t* target, const real_t* source, int64_t count) noexcept nogil:
    cdef double value
    cdef int64_t i
    for i in range(count):
        value = source[i]
        target[i] = <uint64_t>value if 2.0 ** 63 <= value < 2.0 ** 64 else <uint64_t>to_int64(value)


cdef void _widen(float* target, const short_t* source, int64_t count) noexcept nogil:
    cdef Floats values
    cdef int64_t group, i
    for group in range(count // LANES):
        values = load_floats(source + group * LANES)
        memcpy(target + group * LANES, &values, sizeof(Floats))
    for i in range(count // LANES * LANES, count):
        if short_t is half_t:
            target[i] = half_to_float(source[i])
        else:
            target[i] = bfloat_to_float(source[i])


cdef void _narrow(short_t* target, const float* source, int64_t count) noexcept nogil:
    """For bfloat16 the compiler's own loop is faster."""
    cdef Floats values
    cdef int64_t groups = count // LANES if short_t is half_t else 0, group, i
    for group in range(groups):
        memcpy(&values, source + group * LANES, sizeof(Floats))
        store_floats(target + group * LANES, values)
    for i in range(groups * LANES, count):
        if short_t is half_t:
            target[i].bits = float_to_half(source[i]).bits
        else:
            target[i].bits = float_to_bfloat(source[i]).bits


cdef void _through_float32(
    char* target, int target_code, const char* source, int source_code, int64_t count
) noexcept nogil:
    cdef float staged[STAGE]
    cdef int64_t done = 0, length
    while done < count:
        length = min(count - done, <int64_t>STAGE)
        convert(<char*>staged, FLOAT32, source + done * itemsize(source_code), source_code, length)
        convert(target + done * itemsize(target_code), target_code, <char*>staged, FLOAT32, length)
        done += length


cdef void convert(
    char* target, int target_code, const char* source, int source_code, int64_t count
) noexcept nogil:
    """The two ranges do not overlap."""
    cdef int size = itemsize(target_code)
    if target_code == source_code or (
        size == itemsize(source_code) and is_integer(target_code) and is_integer(source_code)
    ):
        if count > 0:
            copy_long(target, source, count * size)
    elif CASTS[target_code][source_code] != NULL:
        (<Cast>CASTS[target_code][source_code])(target, source, count)
    else:
        _through_float32(target, target_code, source, source_code, count)


cdef void _enter_casts(const target_t* _type, int code) noexcept:
    CASTS[code][BOOL] = <void*>_cast[target_t, bool8_t]
    CASTS[code][UINT8] = <void*>_cast[target_t, uint8_t]
    CASTS[code][INT8] = <void*>_cast[target_t, int8_t]
    CASTS[code][INT16] = <void*>_cast[target_t, int16_t]
    CASTS[code][INT32] = <void*>_cast[target_t, int32_t]
    CASTS[code][INT64] = <void*>_cast[target_t, int64_t]
    CASTS[code][FLOAT32] = <void*>_cast[target_t, float]
    CASTS[code][FLOAT64] = <void*>_cast[target_t, double]
    CASTS[code][UINT16] = <void*>_cast[target_t, uint16_t]
    CASTS[code][UINT32] = <void*>_cast[target_t, uint32_t]
    CASTS[code][UINT64] = <void*>_cast[target_t, uint64_t]


cdef int _require_every_cast() except -1:
    """Every dtype is copied and cast, by loops that cannot raise. So a gap fails the import."""
    cdef int target, source
    for target in range(CODE_COUNT):
        if itemsize(target) not in (1, 2, 4, 8):
            refuse_dtype(target, "a copy")
        for source in range(CODE_COUNT):
            if FLOAT32 in (target, source) or not (is_short_float(target) or is_short_float(source)):
                find_loop(CASTS[target], source, "a cast")
    return 0


_enter_casts(<bool8_t*>NULL, BOOL)
_enter_casts(<uint8_t*>NULL, UINT8)
_enter_casts(<uint8_t*>NULL, INT8)
_enter_casts(<uint16_t*>NULL, UINT16)
_enter_casts(<uint16_t*>NULL, INT16)
_enter_casts(<int32_t*>NULL, UINT32)
_enter_casts(<int32_t*>NULL, INT32)
_enter_casts(<int64_t*>NULL, UINT64)
_enter_casts(<int64_t*>NULL, INT64)
_enter_casts(<float*>NULL, FLOAT32)
_enter_casts(<double*>NULL, FLOAT64)
CASTS[FLOAT32][INT64], CASTS[FLOAT64][INT64] = <void*>_int64_to_real[float], <void*>_int64_to_real[double]
CASTS[UINT32][FLOAT32], CASTS[UINT32][FLOAT64] = <void*>_real_to_uint32[float], <void*>_real_to_uint32[double]
CASTS[UINT64][FLOAT32], CASTS[UINT64][FLOAT64] = <void*>_real_to_uint64[float], <void*>_real_to_uint64[double]
CASTS[FLOAT32][FLOAT16], CASTS[FLOAT32][BFLOAT16] = <void*>_widen[half_t], <void*>_widen[bfloat_t]
CASTS[FLOAT16][FLOAT32], CASTS[BFLOAT16][FLOAT32] = <void*>_narrow[half_t], <void*>_narrow[bfloat_t]
_require_every_cast()
