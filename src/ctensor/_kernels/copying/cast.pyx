"""Casts between any two dtypes, on adjacent elements."""

from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ctensor._kernels.copying.floats cimport LANES, Floats, load_floats, short_t, store_floats
from ctensor._runtime.elements cimport (
    BOOL, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, bfloat_t,
    bfloat_to_float, bool8_t, float_to_bfloat, float_to_half, half_t, half_to_float, is_float, is_integer,
    is_short_float, itemsize, real_t,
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


cdef void _cast_from(target_t* target, const char* source, int code, int64_t count) noexcept nogil:
    if code == BOOL:
        _cast(target, <const bool8_t*>source, count)
    elif code == UINT8:
        _cast(target, <const uint8_t*>source, count)
    elif code == INT8:
        _cast(target, <const int8_t*>source, count)
    elif code == INT16:
        _cast(target, <const int16_t*>source, count)
    elif code == INT32:
        _cast(target, <const int32_t*>source, count)
    elif code == INT64:
        _cast(target, <const int64_t*>source, count)
    elif code == FLOAT32:
        _cast(target, <const float*>source, count)
    elif code == FLOAT64:
        _cast(target, <const double*>source, count)
    elif code == UINT16:
        _cast(target, <const uint16_t*>source, count)
    elif code == UINT32:
        _cast(target, <const uint32_t*>source, count)
    else:
        _cast(target, <const uint64_t*>source, count)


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


cdef void _float_to_wide_unsigned(
    char* target, int code, const char* source, int source_code, int64_t count
) noexcept nogil:
    cdef int64_t i
    cdef double value
    for i in range(count):
        value = (<const float*>source)[i] if source_code == FLOAT32 else (<const double*>source)[i]
        if code == UINT32:
            (<uint32_t*>target)[i] = <uint32_t>to_int64(value)
        elif 2.0 ** 63 <= value < 2.0 ** 64:
            (<uint64_t*>target)[i] = <uint64_t>value
        else:
            (<int64_t*>target)[i] = to_int64(value)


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
    cdef Floats values
    cdef int64_t group, i
    for group in range(count // LANES):
        memcpy(&values, source + group * LANES, sizeof(Floats))
        store_floats(target + group * LANES, values)
    for i in range(count // LANES * LANES, count):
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
    elif is_short_float(source_code) or is_short_float(target_code):
        if target_code == FLOAT32 and source_code == FLOAT16:
            _widen(<float*>target, <const half_t*>source, count)
        elif target_code == FLOAT32:
            _widen(<float*>target, <const bfloat_t*>source, count)
        elif source_code == FLOAT32 and target_code == FLOAT16:
            _narrow(<half_t*>target, <const float*>source, count)
        elif source_code == FLOAT32:
            _narrow(<bfloat_t*>target, <const float*>source, count)
        else:
            _through_float32(target, target_code, source, source_code, count)
    elif source_code == INT64 and target_code == FLOAT32:
        _int64_to_real(<float*>target, <const int64_t*>source, count)
    elif source_code == INT64 and target_code == FLOAT64:
        _int64_to_real(<double*>target, <const int64_t*>source, count)
    elif target_code == FLOAT32:
        _cast_from(<float*>target, source, source_code, count)
    elif target_code == FLOAT64:
        _cast_from(<double*>target, source, source_code, count)
    elif target_code == BOOL:
        _cast_from(<bool8_t*>target, source, source_code, count)
    elif is_float(source_code) and (target_code == UINT32 or target_code == UINT64):
        _float_to_wide_unsigned(target, target_code, source, source_code, count)
    elif size == 1:
        _cast_from(<uint8_t*>target, source, source_code, count)
    elif size == 2:
        _cast_from(<uint16_t*>target, source, source_code, count)
    elif size == 4:
        _cast_from(<int32_t*>target, source, source_code, count)
    else:
        _cast_from(<int64_t*>target, source, source_code, count)
