"""Matrix products of bfloat16 on processors that multiply it directly, which NumPy's BLAS does not use."""


cdef extern from "ctensor/_kernels/reductions/bfloat_products.h" nogil:
    bint ct_multiplies_pairs()
    void ct_multiply_tile(
        float* out, int64_t out_stride, const uint16_t* left, int64_t stride, const uint32_t* panel,
        int64_t inner, int rows, int columns,
    )

cdef bint MULTIPLIES_PAIRS = ct_multiplies_pairs()


cdef bint multiplies_pairs() noexcept nogil:
    return MULTIPLIES_PAIRS


cdef inline void _pair_up(
    uint32_t* pairs, const uint16_t* row, const uint16_t* next, int64_t stride, int64_t count
) noexcept nogil:
    """`next` is NULL after the last row."""
    cdef int64_t i
    for i in range(count):
        pairs[i] = row[i * stride] | (<uint32_t>next[i * stride] << 16 if next != NULL else 0)
    for i in range(count, (count + 15) // 16 * 16):
        pairs[i] = 0


cdef void pack_panels(int64_t begin, int64_t end, void* product) noexcept nogil:
    cdef PairProduct job = (<PairProduct*>product)[0]
    cdef int64_t depth = (job.inner + 1) // 2, panel, k, count
    cdef const uint16_t* row
    cdef const uint16_t* next
    cdef uint32_t* pairs
    for panel in range(begin, end):
        count = min(job.columns - panel * TILE_COLUMNS, <int64_t>TILE_COLUMNS)
        for k in range(depth):
            pairs = job.panels + (panel * depth + k) * TILE_COLUMNS
            row = job.right + 2 * k * job.right_stride + panel * TILE_COLUMNS * job.column_stride
            next = row + job.right_stride if 2 * k + 1 < job.inner else NULL
            if job.column_stride == 1:
                _pair_up(pairs, row, next, 1, count)
            else:
                _pair_up(pairs, row, next, job.column_stride, count)


cdef void multiply_tiles(int64_t begin, int64_t end, void* product) noexcept nogil:
    """The tiles are counted down one panel, and then down the next."""
    cdef const PairProduct* job = <PairProduct*>product
    cdef int64_t down = (job.rows + TILE_ROWS - 1) // TILE_ROWS, depth = (job.inner + 1) // 2
    cdef int64_t tile, row, column
    for tile in range(begin, end):
        row, column = tile % down * TILE_ROWS, tile // down * TILE_COLUMNS
        ct_multiply_tile(
            job.result + row * job.columns + column, job.columns, job.left + row * job.left_stride,
            job.left_stride, job.panels + column * depth, job.inner,
            min(job.rows - row, <int64_t>TILE_ROWS), min(job.columns - column, <int64_t>TILE_COLUMNS),
        )
