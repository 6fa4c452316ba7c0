# cython: preliminary_late_includes_cy28=True
# Typed memoryviews of raw memory, which cost nothing to make and need no GIL. They keep nothing alive.
# Make one in the function that loops over it, or hand it to an inline one: a call copies its 208 bytes.
# Declarations only: there is no module to import.

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from ctensor._runtime.elements cimport bfloat_t, bool8_t, half_t

ctypedef fused item_t:
    char
    bool8_t
    uint8_t
    int8_t
    uint16_t
    int16_t
    uint32_t
    int32_t
    uint64_t
    int64_t
    half_t
    bfloat_t
    float
    double


# Steps are in bytes, and may be zero or negative.
cdef extern from "ctensor/_runtime/slices.h" nogil:
    item_t[::1] span "_any CT_SPAN"(const item_t* first, int64_t count)
    item_t[:] line "_any CT_LINE"(const item_t* first, int64_t count, int64_t step)
    item_t[:, ::1] spans "_any CT_SPANS"(const item_t* first, int64_t rows, int64_t row_step, int64_t width)
    item_t[:, :] grid "_any CT_GRID"(
        const item_t* first, int64_t rows, int64_t row_step, int64_t width, int64_t step
    )
