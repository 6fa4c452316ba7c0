"""The matrix products that BLAS lacks or is slow to start: of integers, of 16-bit vectors, and tiny ones."""

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t

from ctensor._kernels.loops cimport find_loop, refuse_dtype
from ctensor._runtime.elements cimport (
    BFLOAT16, CODE_COUNT, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, Block, number_t,
)


cdef extern from "ctensor/_kernels/reductions/short_sums.h" nogil:
    float ct_dot_short_floats(const uint16_t* a, const uint16_t* b, int64_t count, bint is_half)

cdef enum:
    PANEL_BYTES = 128 * 1024  # of the right matrix: it stays in the second-level cache while rows pass
    SHORTEST_RUN_BYTES = 4096
    WIDE = 8


cdef inline void _by_dots(
    number_t* out, const number_t* row, const number_t* right, int64_t columns, const Product* product
) noexcept nogil:
    """For a row and columns of adjacent elements. Four columns share each load from the row."""
    cdef int64_t stride = product.column_stride, inner = product.inner, column = 0, k
    cdef number_t first, second, third, fourth
    while column + 4 <= columns:
        first = second = third = fourth = 0
        for k in range(inner):
            first += row[k] * right[k]
            second += row[k] * right[k + stride]
            third += row[k] * right[k + 2 * stride]
            fourth += row[k] * right[k + 3 * stride]
        out[column], out[column + 1], out[column + 2], out[column + 3] = first, second, third, fourth
        column, right = column + 4, right + 4 * stride
    while column < columns:
        first = 0
        for k in range(inner):
            first += row[k] * right[k]
        out[column] = first
        column, right = column + 1, right + stride


cdef inline void _by_scaled_rows(
    number_t* out, const number_t* row, const number_t* right, int64_t columns, const Product* product
) noexcept nogil:
    """For a right matrix whose rows are adjacent elements."""
    cdef number_t first = row[0], second, third, fourth
    cdef int64_t stride = product.right_stride, left_stride = product.left_stride, k = 1, column
    cdef const number_t* terms
    for column in range(columns):
        out[column] = first * right[column]
    while k + 4 <= product.inner:
        first, second = row[k * left_stride], row[(k + 1) * left_stride]
        third, fourth = row[(k + 2) * left_stride], row[(k + 3) * left_stride]
        terms, k = right + k * stride, k + 4
        for column in range(columns):
            out[column] = (
                out[column] + first * terms[column] + second * terms[column + stride]
                + third * terms[column + 2 * stride] + fourth * terms[column + 3 * stride]
            )
    while k < product.inner:
        first, terms, k = row[k * left_stride], right + k * stride, k + 1
        for column in range(columns):
            out[column] += first * terms[column]


cdef inline void _by_elements(
    number_t* out, const number_t* row, const number_t* right, int64_t columns, const Product* product
) noexcept nogil:
    cdef int64_t inner = product.inner, left_stride = product.left_stride, stride = product.right_stride
    cdef int64_t column, k
    cdef number_t total
    for column in range(columns):
        total = 0
        for k in range(inner):
            total += row[k * left_stride] * right[k * stride]
        out[column] = total
        right += product.column_stride


cdef inline void _multiply_panel(number_t* out, Block block, int64_t columns, Product product) noexcept nogil:
    """The structs are copies, which the compiler can keep in registers."""
    cdef bint by_dots = product.inner >= LONG_SUM and product.left_stride == product.right_stride == 1
    cdef bint by_scaled_rows = product.column_stride == 1 and columns >= WIDE and product.inner > 0
    cdef const number_t* row
    cdef const number_t* right
    cdef int64_t position
    for position in range(block.width):
        row = <const number_t*>(block.data[1] + position * block.step[1])
        right = <const number_t*>(block.data[2] + position * block.step[2])
        if number_t is not float and number_t is not double and by_dots:
            _by_dots(out, row, right, columns, &product)
        elif by_scaled_rows:
            _by_scaled_rows(out, row, right, columns, &product)
        else:
            _by_elements(out, row, right, columns, &product)
        out = <number_t*>(<char*>out + block.step[0])


cdef void _multiply(number_t* out, const Block* block, const Product* product) noexcept nogil:
    cdef int64_t size = sizeof(number_t), outer, start
    cdef int64_t panel = max(PANEL_BYTES // (size * max(product.inner, 1)) // WIDE, 1) * WIDE
    cdef Block part = block[0]
    if product.column_stride == 1:
        panel = max(panel, SHORTEST_RUN_BYTES // size)
    for outer in range(block.rows):
        start = 0
        while start < product.columns:
            part.data[1] = block.data[1] + outer * block.row_step[1]
            part.data[2] = block.data[2] + outer * block.row_step[2] + start * product.column_stride * size
            _multiply_panel(out + start, part, min(panel, product.columns - start), product[0])
            start += panel
        out = <number_t*>(<char*>out + block.row_step[0])


ctypedef void (*Multiply)(char* out, const Block* block, const Product* product) noexcept nogil

cdef void* LOOPS[CODE_COUNT]
LOOPS[UINT8] = LOOPS[INT8] = <void*>_multiply[uint8_t]
LOOPS[INT16] = <void*>_multiply[int16_t]
LOOPS[INT32] = <void*>_multiply[int32_t]
LOOPS[INT64] = <void*>_multiply[int64_t]
LOOPS[FLOAT32] = <void*>_multiply[float]
LOOPS[FLOAT64] = <void*>_multiply[double]


cdef void _multiply_rows(const Block* block, void* product) noexcept nogil:
    (<Multiply>LOOPS[(<Product*>product).code])(block.data[0], block, <Product*>product)


cdef void _dot_short_floats(const Block* block, void* product) noexcept nogil:
    cdef int64_t inner = (<Product*>product).inner, row, position
    cdef char* data[3]
    cdef float total = 0
    cdef int operand
    for row in range(block.rows):
        for position in range(block.width):
            for operand in range(3):
                data[operand] = (
                    block.data[operand] + row * block.row_step[operand] + position * block.step[operand]
                )
            if (<Product*>product).code == FLOAT16:
                total = ct_dot_short_floats(<uint16_t*>data[1], <uint16_t*>data[2], inner, True)
            elif (<Product*>product).code == BFLOAT16:
                total = ct_dot_short_floats(<uint16_t*>data[1], <uint16_t*>data[2], inner, False)
            (<float*>data[0])[0] = total


cdef BlockLoop rows_loop(int code) except NULL:
    """A position of its block is a row of the result, a row on the left and a matrix on the right."""
    find_loop(LOOPS, code, "a matrix product")
    return _multiply_rows


cdef BlockLoop dots_loop(int code) except NULL:
    """A position of its block is a float32 result, and two runs of float16 or bfloat16."""
    if code != FLOAT16 and code != BFLOAT16:
        refuse_dtype(code, "a matrix product")
    return _dot_short_floats
