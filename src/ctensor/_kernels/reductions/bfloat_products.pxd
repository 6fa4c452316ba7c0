from libc.stdint cimport int64_t, uint16_t, uint32_t


cdef extern from "ctensor/_kernels/reductions/bfloat_products.h" nogil:
    enum:
        TILE_ROWS "CT_TILE_ROWS"
        TILE_COLUMNS "CT_TILE_COLUMNS"

# A contiguous float32 result, and a left matrix whose rows are adjacent elements. Strides are in elements.
cdef struct PairProduct:
    float* result
    const uint16_t* left
    const uint16_t* right
    uint32_t* panels  # the right matrix, TILE_COLUMNS columns at a time, with each two rows as one of pairs
    int64_t rows
    int64_t inner
    int64_t columns
    int64_t left_stride
    int64_t right_stride  # along the sum
    int64_t column_stride


cdef bint multiplies_pairs() noexcept nogil
cdef void pack_panels(int64_t begin, int64_t end, void* product) noexcept nogil
cdef void multiply_tiles(int64_t begin, int64_t end, void* product) noexcept nogil
