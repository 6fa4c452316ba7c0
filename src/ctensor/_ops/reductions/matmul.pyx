"""Products of matrices and vectors."""

from libc.stdint cimport int64_t, uint16_t, uint32_t

from ctensor._engine.copying cimport Temporaries, contiguous_copy, copy_like, deliver, move_to_copy
from ctensor._engine.iterator cimport walk
from ctensor._engine.scalars cimport Scalar, as_double, require_scalar, store_scalar
from ctensor._kernels.elementwise.formula cimport Formula
from ctensor._kernels.elementwise.operations cimport MULTIPLY, SCALED_SUM
from ctensor._kernels.reductions.bfloat_products cimport (
    TILE_COLUMNS, TILE_ROWS, PairProduct, multiplies_pairs, multiply_tiles, pack_panels,
)
from ctensor._kernels.reductions.matmul cimport LONG_SUM, Product, dots_loop, rows_loop
from ctensor._ops.elementwise._elementwise cimport TENSOR_TIER, Operand, read_plain, read_tensor
from ctensor._ops.elementwise._rules cimport evaluate, evaluate_as, require_same_dtype
from ctensor._ops.reductions._blas cimport multiply_by_blas, suits_blas
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BFLOAT16, FLOAT32, FLOAT64, INT64, UINT8, is_float, is_signed
from ctensor._runtime.layout cimport (
    View, broadcast_sizes, copy_layout, expand_to, insert_axis, is_contiguous, may_overlap, numel,
    remove_axis, same_sizes, set_contiguous_strides, shape_of, swap_axes,
)
from ctensor._runtime.storage cimport Storage, allocate_storage
from ctensor._runtime.tensor cimport TensorBase, allocate, output_view, read_view, require_tensor
from ctensor._runtime.threads cimport run_task

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function_name

cdef enum:
    ANY_RANK = -1
    TINY = 256  # multiplications in a product that is done before BLAS has started, if its sums are short
    SHORT_SUM = 32
    FEW_ROWS = 8

# Both factors as batches of matrices, and the result in that form and in the caller's.
cdef struct Factors:
    View left
    View right
    View result
    View shown


cdef int _read_factor(str name, TensorBase tensor, View* view, int rank, str position) except -1:
    read_view(tensor, view)
    if view.rank == 0 or (rank != ANY_RANK and view.rank != rank):
        wanted = "1 or more" if rank == ANY_RANK else rank
        raise ShapeError(
            function_name(name)
            + f" needs a {position} factor of rank {wanted}, not of shape {shape_of(view)}"
        )
    return 0


cdef int _read_factors(
    Factors* factors, str name, TensorBase first, int first_rank, TensorBase second, int second_rank
) except -1:
    cdef View* left = &factors.left
    cdef View* right = &factors.right
    cdef View* result = &factors.result
    _read_factor(name, first, left, first_rank, "first")
    _read_factor(name, second, right, second_rank, "second")
    require_same_dtype(name, left.code, right.code)
    if not (is_signed(left.code) or left.code == UINT8):
        raise TypeError(function_name(name) + f" does not take {name_of(left.code)}; cast it first")
    cdef int64_t inner = left.sizes[left.rank - 1], other_inner = right.sizes[max(right.rank - 2, 0)]
    if inner != other_inner or (first_rank == 3 and left.sizes[0] != right.sizes[0]):
        sizes = "batch sizes" if inner == other_inner else f"inner sizes {inner} and {other_inner}"
        raise ShapeError(
            function_name(name)
            + f" cannot multiply shapes {shape_of(left)} and {shape_of(right)}: the {sizes} differ"
        )
    cdef bint has_rows = left.rank > 1, has_columns = right.rank > 1
    if not has_rows:
        insert_axis(left, 0, 1, 0)
    if not has_columns:
        insert_axis(right, 1, 1, 0)
    copy_layout(result, left)
    result.rank, right.rank = result.rank - 2, right.rank - 2
    broadcast_sizes(result, right)
    right.rank += 2
    insert_axis(result, result.rank, left.sizes[left.rank - 2], 0)
    insert_axis(result, result.rank, right.sizes[right.rank - 1], 0)
    copy_layout(&factors.shown, result)
    if not has_rows:
        remove_axis(&factors.shown, result.rank - 2)
    if not has_columns:
        factors.shown.rank -= 1
    return 0


cdef void _drop_repeats(View* matrices) noexcept:
    """Undo an `expand` of batch axes, so that a copy holds each matrix once."""
    cdef int axis
    for axis in range(matrices.rank - 2):
        if matrices.strides[axis] == 0:
            matrices.sizes[axis] = 1


cdef int _repeat_for(View* matrices, const View* result) except -1:
    cdef View wanted
    cdef int back
    copy_layout(&wanted, result)
    for back in range(1, 3):
        wanted.sizes[wanted.rank - back] = matrices.sizes[matrices.rank - back]
    return expand_to(matrices, &wanted)


cdef void _stack_rows(Factors* factors) noexcept:
    """Make one tall matrix of a batch that shares its right factor, as far as the strides allow."""
    cdef View* left = &factors.left
    cdef int rows
    for rows in range(left.rank - 2, 0, -1):
        if left.sizes[rows - 1] > 1:
            if factors.right.strides[rows - 1] != 0:
                return
            if left.sizes[rows] == 1:
                left.strides[rows] = left.strides[rows - 1]
            elif left.strides[rows - 1] != left.strides[rows] * left.sizes[rows]:
                return
        left.sizes[rows] = factors.result.sizes[rows] = left.sizes[rows] * left.sizes[rows - 1]
        remove_axis(left, rows - 1)
        remove_axis(&factors.right, rows - 1)
        remove_axis(&factors.result, rows - 1)


cdef int _adjacent_along_last(View* matrices, int code, Temporaries held) except -1:
    cdef int last = matrices.rank - 1
    if matrices.code == code and (matrices.strides[last] == 1 or matrices.sizes[last] == 1):
        return 0
    return move_to_copy(matrices, code, held)


cdef int _ready_for_blas(View* matrices, int code, Temporaries held) except -1:
    if matrices.code != code:
        copy = copy_like(matrices, code)
        held.keep(copy)
        read_view(copy, matrices)
    return 0 if suits_blas(matrices) else move_to_copy(matrices, code, held)


cdef int _multiply_by_loops(View* result, View* left, View* right) except -1:
    cdef Product product
    cdef View* views[3]
    cdef int last = right.rank - 1
    product.code, product.inner, product.columns = result.code, right.sizes[last - 1], right.sizes[last]
    cdef bint repays_transposing = left.sizes[left.rank - 2] >= FEW_ROWS or product.columns < LONG_SUM
    if product.inner >= LONG_SUM and not is_float(result.code) and (
        repays_transposing or right.strides[last] != 1
    ):
        held = Temporaries()
        _adjacent_along_last(left, result.code, held)
        swap_axes(right, last - 1, last)
        _adjacent_along_last(right, result.code, held)
        swap_axes(right, last - 1, last)
    elif left.code != result.code or numel(result) > TINY:
        held = Temporaries()
        _adjacent_along_last(left, result.code, held)
        _adjacent_along_last(right, result.code, held)
    _repeat_for(left, result)
    _repeat_for(right, result)
    last = result.rank - 1
    product.left_stride = left.strides[last]
    product.right_stride, product.column_stride = right.strides[last - 1], right.strides[last]
    right.sizes[last - 1], right.strides[last - 1] = result.sizes[last - 1], 0
    result.rank = left.rank = right.rank = last
    views[0], views[1], views[2] = result, left, right
    walk(rows_loop(product.code), &product, views, 3, 100 + 8 * (product.inner + 1) * product.columns)
    return 0


cdef bint _suits_dots(const View* result, const View* left, const View* right) noexcept:
    """With a vector as one factor, widening 16-bit floats for BLAS takes longer than the whole product."""
    cdef int last = result.rank - 1
    return (
        left.code != result.code and (result.sizes[last - 1] == 1 or result.sizes[last] == 1)
        and left.sizes[last] > SHORT_SUM and left.strides[last] == right.strides[last - 1] == 1
    )


cdef int _multiply_by_dots(View* result, View* left, View* right) except -1:
    """All three have one rank."""
    cdef Product product
    cdef View* views[3]
    cdef int last = result.rank - 1
    product.code, product.inner = left.code, left.sizes[last]
    left.sizes[last] = right.sizes[last - 1] = 1
    expand_to(left, result)
    expand_to(right, result)
    views[0], views[1], views[2] = result, left, right
    walk(dots_loop(product.code), &product, views, 3, 100 + 4 * product.inner)
    return 0


cdef inline int64_t _matrix_offset(const View* matrices, int64_t number) noexcept:
    cdef int64_t offset = 0
    cdef int axis
    for axis in range(matrices.rank - 3, -1, -1):
        offset += number % matrices.sizes[axis] * matrices.strides[axis]
        number //= matrices.sizes[axis]
    return offset


cdef int _multiply_by_pairs(View* result, View* left, View* right) except -1:
    cdef PairProduct job
    cdef int last = result.rank - 1
    cdef Temporaries held = Temporaries()
    _adjacent_along_last(left, BFLOAT16, held)
    _repeat_for(left, result)
    _repeat_for(right, result)
    job.rows, job.inner, job.columns = result.sizes[last - 1], left.sizes[last], result.sizes[last]
    job.left_stride, job.right_stride = left.strides[last - 1], right.strides[last - 1]
    job.column_stride = right.strides[last]
    cdef int64_t panels = (job.columns - 1) // TILE_COLUMNS + 1, number
    cdef int64_t panel_bytes = (job.inner + 1) // 2 * TILE_COLUMNS * sizeof(uint32_t)
    cdef Storage packed = allocate_storage(panels * panel_bytes)
    job.panels = <uint32_t*>packed.data
    for number in range(numel(result) // (job.rows * job.columns)):
        job.result = <float*>result.data + _matrix_offset(result, number)
        job.left = <uint16_t*>left.data + _matrix_offset(left, number)
        job.right = <uint16_t*>right.data + _matrix_offset(right, number)
        run_task(pack_panels, &job, panels, 2 * panel_bytes)
        run_task(multiply_tiles, &job, panels * ((job.rows - 1) // TILE_ROWS + 1), panel_bytes)
    return 0


cdef int _multiply_into(Factors* factors, const View* target) except -1:
    """The target is contiguous, and of the dtype to compute in."""
    cdef View* left = &factors.left
    cdef View* right = &factors.right
    cdef View* result = &factors.result
    if numel(result) == 0:
        return 0
    result.data, result.code = target.data, target.code
    set_contiguous_strides(result)
    _repeat_for(left, result)
    _repeat_for(right, result)
    _stack_rows(factors)
    _drop_repeats(left)
    _drop_repeats(right)
    cdef int64_t inner = left.sizes[left.rank - 1]
    cdef double work = <double>inner * result.sizes[result.rank - 2] * result.sizes[result.rank - 1]
    if not is_float(result.code) or inner <= 1 or (work <= <double>TINY and inner <= SHORT_SUM):
        return _multiply_by_loops(result, left, right)
    if _suits_dots(result, left, right):
        return _multiply_by_dots(result, left, right)
    if left.code == BFLOAT16 and multiplies_pairs():
        return _multiply_by_pairs(result, left, right)
    cdef Temporaries held = Temporaries()
    _ready_for_blas(left, result.code, held)
    _ready_for_blas(right, result.code, held)
    _repeat_for(left, result)
    _repeat_for(right, result)
    return multiply_by_blas(result, left, right)


cdef TensorBase _new_product(Factors* factors):
    """16-bit floats give float32 here, and are rounded once at the end."""
    if is_float(factors.shown.code) and factors.shown.code != FLOAT64:
        factors.shown.code = FLOAT32
    cdef TensorBase product = allocate(&factors.shown)
    _multiply_into(factors, &factors.shown)
    return product


cdef TensorBase _product(
    str name, TensorBase first, int first_rank, TensorBase second, int second_rank, object out
):
    cdef Factors factors
    cdef View target
    _read_factors(&factors, name, first, first_rank, second, second_rank)
    cdef int code = factors.left.code
    if out is not None and (code == FLOAT32 or code == FLOAT64 or not is_float(code)):
        copy_layout(&target, &factors.shown)
        output_view(require_tensor(out, "out"), &target)
        if target.code == code and is_contiguous(&target):
            if not may_overlap(&target, &factors.left) and not may_overlap(&target, &factors.right):
                _multiply_into(&factors, &target)
                return <TensorBase>out
    cdef TensorBase product = _new_product(&factors)
    return deliver(product if factors.shown.code == code else contiguous_copy(&factors.shown, code), out)


def matmul(TensorBase input not None, TensorBase other not None, *, out=None):
    """The matrix product over the last two axes, with the others broadcast. A vector counts as a row on the
    left and as a column on the right."""
    return _product("matmul", input, ANY_RANK, other, ANY_RANK, out)


def mm(TensorBase input not None, TensorBase mat2 not None, *, out=None):
    """The product of two matrices."""
    return _product("mm", input, 2, mat2, 2, out)


def bmm(TensorBase input not None, TensorBase mat2 not None, *, out=None):
    """The products of two batches of equally many matrices."""
    return _product("bmm", input, 3, mat2, 3, out)


def mv(TensorBase input not None, TensorBase vec not None, *, out=None):
    """The product of a matrix and a vector."""
    return _product("mv", input, 2, vec, 1, out)


def dot(TensorBase input not None, TensorBase tensor not None, *, out=None):
    """The inner product of two vectors."""
    return _product("dot", input, 1, tensor, 1, out)


def outer(TensorBase input not None, TensorBase vec2 not None, *, out=None):
    """The matrix of all products of an element of one vector with an element of the other."""
    cdef Formula formula
    cdef Operand vectors[2]
    formula.operation = MULTIPLY
    vectors[0].tier = vectors[1].tier = TENSOR_TIER
    _read_factor("outer", input, &vectors[0].view, 1, "first")
    _read_factor("outer", vec2, &vectors[1].view, 1, "second")
    insert_axis(&vectors[0].view, 1, 1, 0)
    return evaluate(&formula, vectors, 2, out, False)


cdef int _read_weight(Formula* formula, int position, object number, int code, str what) except -1:
    cdef Scalar scalar
    require_scalar(number, &scalar, what)
    if is_float(code):
        formula.reals[position] = as_double(&scalar)
    else:
        store_scalar(&scalar, <char*>&formula.integers[position], INT64)
    return 0


cdef TensorBase _add_product(TensorBase input, TensorBase mat1, TensorBase mat2, beta, alpha, out):
    cdef Factors factors
    cdef Formula formula
    cdef Operand terms[2]
    cdef View expanded
    _read_factors(&factors, "addmm", mat1, 2, mat2, 2)
    cdef int code = factors.left.code
    read_tensor(input, &terms[0])
    require_same_dtype("addmm", terms[0].view.code, code)
    copy_layout(&expanded, &terms[0].view)
    expand_to(&expanded, &factors.shown)
    formula.operation = SCALED_SUM
    _read_weight(&formula, 0, beta, code, "beta")
    _read_weight(&formula, 1, alpha, code, "alpha")
    cdef TensorBase product = _new_product(&factors)
    read_tensor(product, &terms[1])
    if out is input and not same_sizes(&terms[0].view, &factors.shown):
        raise ShapeError(
            f"the product has shape {shape_of(&factors.shown)}, "
            f"and cannot be added in place to shape {shape_of(&terms[0].view)}"
        )
    if is_float(code) and formula.reals[0] == 0:
        read_plain(0, &terms[0], "input")
    if out is None and factors.shown.code == code:
        out = product
    return evaluate_as(code, &formula, terms, 2, out, False)


def addmm(
    TensorBase input not None, TensorBase mat1 not None, TensorBase mat2 not None, *, beta=1, alpha=1,
    out=None,
):
    """`beta * input + alpha * (mat1 @ mat2)`. If `beta` is 0, NaNs in `input` are ignored."""
    return _add_product(input, mat1, mat2, beta, alpha, out)


def addmm_(
    TensorBase input not None, TensorBase mat1 not None, TensorBase mat2 not None, *, beta=1, alpha=1
):
    """`addmm` in place."""
    return _add_product(input, mat1, mat2, beta, alpha, input)
