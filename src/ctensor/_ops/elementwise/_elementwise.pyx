"""What all elementwise operations share: operands, promotion, broadcasting, `out=` and overlap."""

from ctensor._engine.copying cimport set_aside
from ctensor._engine.gradients cimport is_tracked
from ctensor._engine.scalars cimport read_scalar
from ctensor._engine.tiling cimport all_elements, map_elements
from ctensor._kernels.copying.cast cimport convert
from ctensor._pack.adapters cimport is_array
from ctensor._pack.sources cimport to_tensor
from ctensor._runtime.dtypes cimport promote
from ctensor._runtime.elements cimport BOOL, FLOAT32, INT64, NO_CODE, category
from ctensor._runtime.layout cimport (
    broadcast_sizes, checked_numel, copy_layout, expand_to, is_contiguous, same_sizes, shape_of,
)
from ctensor._runtime.tensor cimport allocate, allocate_like, output_view, read_view, require_tensor

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import type_of


cdef bint is_operand(object value) except -1:
    """Whether an operator should take the value, or leave it to the value's own type."""
    cdef Scalar unused
    if isinstance(value, TensorBase) or read_scalar(value, &unused):
        return True
    return is_array(value) and not is_tracked(value)


cdef TensorBase array_as_tensor(object value):
    """A tensor as it is, another library's array as a tensor, and None for all else."""
    if isinstance(value, TensorBase):
        return <TensorBase>value
    return to_tensor(value, NO_CODE) if is_array(value) else None


cdef void read_tensor(TensorBase tensor, Operand* operand) noexcept:
    read_view(tensor, &operand.view)
    operand.tier = TENSOR_TIER if operand.view.rank else ZERO_DIM_TIER


cdef bint read_plain(object value, Operand* operand, str what) except -1:
    """Read a tensor or a number, which need no temporary. False for all else."""
    if isinstance(value, TensorBase):
        read_tensor(<TensorBase>value, operand)
        return True
    if not read_scalar(value, &operand.number):
        return False
    if operand.number.huge:
        raise OverflowError(f"{what} is an integer that overflows 64 bits")
    operand.tier = NUMBER_TIER
    operand.view.data, operand.view.rank = <char*>&operand.number.value, 0
    operand.view.code = INT64 if operand.number.code == BOOL else operand.number.code
    return True


cdef int read_operand(object value, Operand* operand, str what, Temporaries held) except -1:
    """Read a tensor, a number or another library's array."""
    if read_plain(value, operand, what):
        return 0
    cdef TensorBase tensor = array_as_tensor(value)
    if tensor is None:
        raise TypeError(f"{what} must be a tensor or a number, not " + type_of(value))
    read_tensor(tensor, operand)
    return held.keep(tensor)


cdef int result_code(const Operand* operands, int count) except -1:
    """PyTorch's `result_type`."""
    cdef int by_tier[3]
    cdef int i, code, tier, result = NO_CODE
    by_tier[0] = by_tier[1] = by_tier[2] = NO_CODE
    for i in range(count):
        code, tier = operands[i].view.code, operands[i].tier
        if tier == NUMBER_TIER:
            code = operands[i].number.code
            code = BOOL if code == BOOL else INT64 if category(code) == 1 else FLOAT32
        if by_tier[tier] != code:
            by_tier[tier] = code if by_tier[tier] == NO_CODE else promote(by_tier[tier], code)
    for tier in range(TENSOR_TIER, -1, -1):
        code = by_tier[tier]
        if code != NO_CODE and (result == NO_CODE or category(code) > category(result)):
            result = code
    return result


cdef inline TensorBase _new_result(View* result, const Operand* inputs, int count):
    """Laid out like the first input of full size, so that a transposed input is not transposed again."""
    cdef int i
    for i in range(count):
        if same_sizes(&inputs[i].view, result):
            if is_contiguous(&inputs[i].view):
                break
            return allocate_like(result, &inputs[i].view)
    return allocate(result)


cdef inline int _broadcast(View* result, const Operand* inputs, int count, int code) except -1:
    cdef int i
    copy_layout(result, &inputs[0].view)
    for i in range(1, count):
        if not same_sizes(result, &inputs[i].view):
            broadcast_sizes(result, &inputs[i].view)
    result.code = code
    return 0


cdef TensorBase apply(const Recipe* recipe, Operand* inputs, int count, object out, bint in_place):
    """Run a kernel on up to three broadcast inputs, into `out` or a new tensor. Changes `inputs`.

    Everything is checked before the first write. For an in-place form, `out` is the first input.
    """
    cdef View result
    cdef View* views[MAX_OPERANDS]
    cdef int64_t numbers[MAX_OPERANDS]
    cdef View* view
    cdef TensorBase target
    cdef Temporaries held = None
    cdef int i
    _broadcast(&result, inputs, count, recipe.result_code)
    if in_place and not same_sizes(&result, &inputs[0].view):
        raise ShapeError(
            f"the result has shape {shape_of(&result)}, "
            f"and cannot be written in place to shape {shape_of(&inputs[0].view)}"
        )
    if out is None:
        target = _new_result(&result, inputs, count)
    else:
        target = require_tensor(out, "out")
        output_view(target, &result)
        held = Temporaries()
    views[0] = &result
    for i in range(count):
        view = views[i + 1] = &inputs[i].view
        if view.rank == 0:
            convert(<char*>&numbers[i], recipe.codes[i + 1], view.data, view.code, 1)
            view.data, view.code = <char*>&numbers[i], recipe.codes[i + 1]
        elif held is not None:
            set_aside(view, &result, held)
        if not same_sizes(view, &result):
            expand_to(view, &result)
    map_elements(
        recipe.kernel, recipe.context, views, recipe.codes, count + 1, recipe.extra_work, recipe.for_one_value
    )
    return target


cdef bint is_true_everywhere(const Recipe* recipe, Operand* inputs, int count) except -1:
    """As `apply` and `all`, for a kernel that writes bools, but with no result to hold. Changes `inputs`."""
    cdef View shape
    cdef View* views[MAX_OPERANDS]
    cdef int i
    _broadcast(&shape, inputs, count, BOOL)
    checked_numel(&shape)
    for i in range(count):
        views[i] = &inputs[i].view
        expand_to(views[i], &shape)
    return all_elements(recipe.kernel, recipe.context, views, &recipe.codes[1], count, recipe.extra_work)
