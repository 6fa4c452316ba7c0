/* The table of dtypes. Codes, dtype objects, promotion and every outside format's names come from it. */
#ifndef CT_DTYPE_TABLE_H
#define CT_DTYPE_TABLE_H

#include <stddef.h>

/* A wider category holds the values of a narrower one. */
enum { CT_CATEGORY_BOOL = 0, CT_CATEGORY_INTEGER = 1, CT_CATEGORY_FLOAT = 2 };

/* The code is the one of ctensor.h. `digits` counts the bits of an integer's value, or of a float's significand.
 * The last three are the names in the buffer protocol, Arrow and .safetensors, or NULL where there is none.
 *
 *    constant  code name        bytes category signed digits buffer Arrow safetensors */
#define CT_DTYPES(ROW)                                                     \
    ROW(BOOL,      0, "bool",     1,   BOOL,    0,      1,    "?",   "b",  "BOOL") \
    ROW(UINT8,     1, "uint8",    1,   INTEGER, 0,      8,    "B",   "C",  "U8")   \
    ROW(INT8,      2, "int8",     1,   INTEGER, 1,      7,    "b",   "c",  "I8")   \
    ROW(INT16,     3, "int16",    2,   INTEGER, 1,     15,    "h",   "s",  "I16")  \
    ROW(INT32,     4, "int32",    4,   INTEGER, 1,     31,    "i",   "i",  "I32")  \
    ROW(INT64,     5, "int64",    8,   INTEGER, 1,     63,    CT_INT64_FORMAT, "l", "I64") \
    ROW(FLOAT16,   6, "float16",  2,   FLOAT,   1,     11,    "e",   "e",  "F16")  \
    ROW(BFLOAT16,  7, "bfloat16", 2,   FLOAT,   1,      8,    NULL,  NULL, "BF16") \
    ROW(FLOAT32,   8, "float32",  4,   FLOAT,   1,     24,    "f",   "f",  "F32")  \
    ROW(FLOAT64,   9, "float64",  8,   FLOAT,   1,     53,    "d",   "g",  "F64")  \
    ROW(UINT16,   10, "uint16",   2,   INTEGER, 0,     16,    "H",   "S",  "U16")  \
    ROW(UINT32,   11, "uint32",   4,   INTEGER, 0,     32,    "I",   "I",  "U32")  \
    ROW(UINT64,   12, "uint64",   8,   INTEGER, 0,     64,    CT_UINT64_FORMAT, "L", "U64")

/* NumPy's int64 is `long` wherever that is wide enough. */
#define CT_INT64_FORMAT (sizeof(long) == 8 ? "l" : "q")
#define CT_UINT64_FORMAT (sizeof(long) == 8 ? "L" : "Q")

#define CT_CODE_OF_ROW(constant, code, ...) CT_CODE_##constant = code,
#define CT_COUNT_ROW(...) +1
enum {
    CT_DTYPES(CT_CODE_OF_ROW) CT_CODE_COUNT = 0 CT_DTYPES(CT_COUNT_ROW),
    CT_NO_CODE = -2, /* -1 is left to signal an exception */
};

typedef struct {
    const char *name;
    int itemsize, digits;
    const char *buffer_format, *arrow_format, *safetensors_name;
} ct_traits;

#define CT_TRAITS_OF_ROW(constant, code, name, bytes, category, is_signed, digits, ...) \
    [code] = {name, bytes, digits, __VA_ARGS__},
static inline const ct_traits *ct_traits_of(int code) {
    static const ct_traits traits[] = {CT_DTYPES(CT_TRAITS_OF_ROW)};
    return &traits[code];
}

#define CT_BYTES_OF_ROW(constant, code, name, bytes, ...) [code] = bytes,
static inline int ct_itemsize(int code) {
    static const unsigned char sizes[] = {CT_DTYPES(CT_BYTES_OF_ROW)};
    return sizes[code];
}

/* These two are sets of bits, so that they need no load, and are false for CT_NO_CODE. */
#define CT_FLOAT_BIT(constant, code, name, bytes, category, ...) \
    | (unsigned)(CT_CATEGORY_##category == CT_CATEGORY_FLOAT) << code
#define CT_SIGNED_BIT(constant, code, name, bytes, category, is_signed, ...) | (unsigned)is_signed << code
static inline int ct_is_float(int code) { return (0 CT_DTYPES(CT_FLOAT_BIT)) >> (code & 31) & 1; }
static inline int ct_is_signed(int code) { return (0 CT_DTYPES(CT_SIGNED_BIT)) >> (code & 31) & 1; }

#endif
