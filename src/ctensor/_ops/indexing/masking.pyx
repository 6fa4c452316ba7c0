"""Operations that follow a mask."""

from libc.stdint cimport int64_t

from ctensor._engine.compaction cimport masked_elements, true_coordinates, true_positions
from ctensor._engine.copying cimport Temporaries, contiguous_copy, deliver, make_contiguous, set_aside
from ctensor._engine.scalars cimport Scalar, require_scalar, store_scalar
from ctensor._engine.selection cimport Selection, select_flat, write_selection
from ctensor._engine.tiling cimport map_elements
from ctensor._kernels.copying.cast cimport convert
from ctensor._kernels.indexing.masks cimport choose
from ctensor._kernels.indexing.scatter cimport REPLACE
from ctensor._ops.elementwise._elementwise cimport (
    NUMBER_TIER, Operand, Recipe, apply, read_operand, read_tensor, result_code,
)
from ctensor._pack.sources cimport to_tensor
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport BOOL, NO_CODE, UINT8, itemsize
from ctensor._runtime.layout cimport (
    broadcast_sizes, checked_numel, copy_layout, expand_to, insert_axis, may_overlap_itself, numel,
)
from ctensor._runtime.tensor cimport TensorBase, read_view, writable_view

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import literal, setting


cdef int _read_mask(object given, View* view, Temporaries held) except -1:
    cdef TensorBase mask = to_tensor(given, NO_CODE)
    read_view(mask, view)
    if view.code != BOOL:
        raise TypeError(f"a mask must be bool, not {name_of(view.code)}")
    return held.keep(mask)


cdef int _broadcast_both(View* first, View* second) except -1:
    cdef View shape
    copy_layout(&shape, first)
    broadcast_sizes(&shape, second)
    checked_numel(&shape)
    expand_to(first, &shape)
    return expand_to(second, &shape)


cdef int _write_where(View* target, View* mask, View* values, Temporaries held) except -1:
    """The mask has the target's sizes. `values` has rank 0, or a value for each true position and more."""
    cdef Selection selection
    cdef View positions
    cdef TensorBase found = true_positions(mask)
    read_view(found, &positions)
    if values.rank:
        if values.sizes[0] < positions.sizes[0]:
            raise ShapeError(
                f"the mask selects {positions.sizes[0]} elements, but source has {values.sizes[0]}"
            )
        values.sizes[0] = positions.sizes[0]
    select_flat(&selection, target, &positions, held)
    return write_selection(&selection, target, values, REPLACE)


cdef void _choose_into(View* target, View* otherwise, View* mask, View* value) noexcept:
    cdef View* views[4]
    cdef int codes[4]
    cdef int size = itemsize(target.code)
    views[0], views[1], views[2], views[3] = target, otherwise, mask, value
    codes[0], codes[1], codes[2], codes[3] = target.code, target.code, BOOL, target.code
    map_elements(choose, &size, views, codes, 4, 0)


cdef int fill_where(View* target, View* mask, const View* value) except -1:
    """Write a value of rank 0 where the broadcast mask is true."""
    cdef View spread
    cdef int64_t element
    convert(<char*>&element, target.code, value.data, value.code, 1)
    spread.data, spread.code, spread.rank = <char*>&element, target.code, 0
    cdef Temporaries held = Temporaries()
    set_aside(mask, target, held)
    expand_to(mask, target)
    if may_overlap_itself(target):  # writing an element back as it was could undo another position's write
        return _write_where(target, mask, &spread, held)
    expand_to(&spread, target)
    _choose_into(target, target, mask, &spread)
    return 0


def masked_fill_(TensorBase input not None, mask, value):
    """Write `value` where `mask` is true."""
    cdef View target, mask_view, element
    cdef Scalar number
    cdef int64_t stored
    cdef Temporaries held = Temporaries()
    _read_mask(mask, &mask_view, held)
    require_scalar(value, &number, "value")
    writable_view(input, &target)
    element.data, element.code, element.rank = <char*>&stored, target.code, 0
    store_scalar(&number, element.data, target.code)
    fill_where(&target, &mask_view, &element)
    return input


cdef TensorBase _chosen(Operand* operands, int code, object out):
    """Operands: the value where false, the mask, and the value where true."""
    cdef Recipe recipe
    cdef int size = itemsize(code), i
    cdef int64_t unused
    for i in range(0, 3, 2):
        if operands[i].tier == NUMBER_TIER:
            store_scalar(&operands[i].number, <char*>&unused, code)
    recipe.kernel, recipe.context, recipe.result_code, recipe.extra_work = choose, &size, code, 0
    recipe.for_one_value = NULL
    recipe.codes[0], recipe.codes[1], recipe.codes[2], recipe.codes[3] = code, code, BOOL, code
    return apply(&recipe, operands, 3, out, False)


def masked_fill(TensorBase input not None, mask, value):
    """A copy with `value` where `mask` is true."""
    cdef Operand operands[3]
    cdef Scalar number
    require_scalar(value, &number, "value")
    cdef Temporaries held = Temporaries()
    read_tensor(input, &operands[0])
    _read_mask(mask, &operands[1].view, held)
    read_operand(value.item() if isinstance(value, TensorBase) else value, &operands[2], "value", held)
    return _chosen(operands, operands[0].view.code, None)


def where(condition, input=None, other=None, *, out=None):
    """`input` where `condition` is true, else `other`. Alone, a condition gives its true positions."""
    cdef Operand operands[3]
    cdef TensorBase mask = to_tensor(condition, NO_CODE)
    if input is None and other is None:
        return nonzero(mask, as_tuple=True)
    cdef Temporaries held = Temporaries()
    read_operand(other, &operands[0], "other", held)
    read_operand(input, &operands[1], "input", held)
    cdef int code = result_code(operands, 2)
    read_operand(input, &operands[2], "input", held)
    _read_mask(to_tensor(mask, BOOL) if mask.code == UINT8 else mask, &operands[1].view, held)
    if isinstance(out, TensorBase) and (<TensorBase>out).code != code:
        raise TypeError(f"the result is {name_of(code)}, but out is " + literal(out.dtype))
    return _chosen(operands, code, out)


def where_method(TensorBase input not None, condition, other):
    """This tensor where `condition` is true, and `other` elsewhere."""
    return where(condition, input, other)


def masked_select(TensorBase input not None, mask, *, out=None):
    """The elements where the broadcast `mask` is true, in row-major order."""
    cdef View source, mask_view
    cdef Temporaries held = Temporaries()
    _read_mask(mask, &mask_view, held)
    read_view(input, &source)
    _broadcast_both(&source, &mask_view)
    return deliver(masked_elements(&source, &mask_view), out)


def masked_scatter_(TensorBase input not None, mask, TensorBase source not None):
    """Write the elements of `source`, in row-major order, where `mask` is true."""
    cdef View target, mask_view, values
    cdef Temporaries held = Temporaries()
    _read_mask(mask, &mask_view, held)
    writable_view(input, &target)
    read_view(source, &values)
    if values.code != target.code:
        raise TypeError(f"source is {name_of(values.code)}, but the tensor is {name_of(target.code)}")
    expand_to(&mask_view, &target)
    make_contiguous(&values, values.code, held)
    values.sizes[0], values.strides[0], values.rank = numel(&values), 1, 1
    _write_where(&target, &mask_view, &values, held)
    return input


def masked_scatter(TensorBase input not None, mask, TensorBase source not None):
    """A copy with the elements of `source`, in row-major order, where `mask` is true."""
    cdef View view, mask_view
    cdef Temporaries held = Temporaries()
    mask = to_tensor(mask, NO_CODE)
    _read_mask(mask, &mask_view, held)
    read_view(input, &view)
    _broadcast_both(&view, &mask_view)
    return masked_scatter_(contiguous_copy(&view, view.code), mask, source)


def argwhere(TensorBase input not None):
    """A row of coordinates for each element that is not zero."""
    cdef View view
    read_view(input, &view)
    return true_coordinates(&view)


def nonzero(TensorBase input not None, *, bint as_tuple=False, out=None):
    """A row of coordinates for each element that is not zero; `as_tuple`, a tensor for each axis."""
    cdef View view
    cdef int axis
    if not as_tuple:
        return deliver(argwhere(input), out)
    if out is not None:
        raise TypeError("out cannot take the several results of " + setting("as_tuple", True))
    read_view(input, &view)
    if view.rank == 0:
        insert_axis(&view, 0, 1, 0)
    cdef TensorBase coordinates = true_coordinates(&view)
    return tuple([coordinates[:, axis] for axis in range(view.rank)])
