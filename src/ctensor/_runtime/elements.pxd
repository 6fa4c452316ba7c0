# Element types and their codes. Declarations only: there is no module to import.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t


cdef extern from "ctensor/_runtime/elements.h" nogil:
    enum:
        MAX_DIMS "CT_MOST_AXES"

    enum:
        NO_CODE "CT_NO_CODE"
        CODE_COUNT "CT_CODE_COUNT"
        BOOL "CT_CODE_BOOL"
        UINT8 "CT_CODE_UINT8"
        INT8 "CT_CODE_INT8"
        INT16 "CT_CODE_INT16"
        INT32 "CT_CODE_INT32"
        INT64 "CT_CODE_INT64"
        FLOAT16 "CT_CODE_FLOAT16"
        BFLOAT16 "CT_CODE_BFLOAT16"
        FLOAT32 "CT_CODE_FLOAT32"
        FLOAT64 "CT_CODE_FLOAT64"
        UINT16 "CT_CODE_UINT16"
        UINT32 "CT_CODE_UINT32"
        UINT64 "CT_CODE_UINT64"

    ctypedef struct bool8_t:
        uint8_t byte

    ctypedef struct half_t:
        uint16_t bits

    ctypedef struct bfloat_t:
        uint16_t bits

    # A row of dtype_table.h.
    ctypedef struct Traits "ct_traits":
        const char* name
        int digits
        const char* buffer_format
        const char* arrow_format
        const char* safetensors_name

    const Traits* traits_of "ct_traits_of"(int code)
    int itemsize "ct_itemsize"(int code)
    bint is_float "ct_is_float"(int code)
    bint is_signed "ct_is_signed"(int code)
    float half_to_float(half_t value)
    half_t float_to_half(float value)
    float bfloat_to_float(bfloat_t value)
    bfloat_t float_to_bfloat(float value)

    bint multiply_overflows "__builtin_mul_overflow"(int64_t a, int64_t b, int64_t* product)
    bint add_overflows "__builtin_add_overflow"(int64_t a, int64_t b, int64_t* total)
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    MAX_OPERANDS = 4
    LINE_BYTES = 64  # of the cache

ctypedef fused integer_t:
    uint8_t
    int8_t
    int16_t
    int32_t
    int64_t

ctypedef fused real_t:
    float
    double

ctypedef fused number_t:
    uint8_t
    int8_t
    int16_t
    int32_t
    int64_t
    float
    double

# Data that is only moved is handled by its width.
ctypedef fused word_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

# Two axes of a strided walk. Steps are in bytes, and operand 0 is the one written.
cdef struct Block:
    char* data[MAX_OPERANDS]
    int64_t step[MAX_OPERANDS]
    int64_t row_step[MAX_OPERANDS]
    int64_t width
    int64_t rows

ctypedef void (*BlockLoop)(const Block* block, void* context) noexcept nogil

# Works on `count` adjacent elements of each operand. An input may be the very memory of operand 0.
ctypedef void (*Kernel)(char** data, int64_t count, void* context) noexcept nogil


cdef inline bint is_short_float(int code) noexcept nogil:
    return is_float(code) and itemsize(code) == 2


cdef inline bint is_integer(int code) noexcept nogil:
    return code != BOOL and not is_float(code)


cdef inline int category(int code) noexcept nogil:
    """0 for bool, 1 for integers, 2 for floats."""
    return 2 if is_float(code) else code != BOOL
