"""Elementwise operations on ragged rows: the dense ones, over the rows' values."""

cimport ctensor._kernels.elementwise.operations as op
cimport ctensor._ops.elementwise._rules as dense
from ctensor._engine.copying cimport contiguous_copy
from ctensor._engine.gradients cimport refuse_tracked
from ctensor._engine.scalars cimport Scalar, read_scalar
from ctensor._engine.vectors cimport new_vector
from ctensor._kernels.elementwise.formula cimport Formula
from ctensor._kernels.rows.broadcasts cimport Broadcast, broadcast_to_segments
from ctensor._kernels.rows.segments cimport Bounds
from ctensor._ops.elementwise._elementwise cimport Recipe, is_operand
from ctensor._pack.ragged cimport Offsets, RaggedBase, depth_of, joined_in, new_ragged, read_rows
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.ops.axes cimport aligned, have_same_lengths, shape_text
from ctensor._runtime.dtypes cimport promote
from ctensor._runtime.elements cimport BOOL, NO_CODE, itemsize
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport TensorBase, check_writable, read_view

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function as function_call
from ctensor._runtime.wording import parameter, type_of

cdef frozenset NO_OPERANDS = frozenset(["device", "dtype", "generator", "rounding_mode"])
cdef dict OPERATORS = {"add": op.ADD, "sub": op.SUBTRACT, "mul": op.MULTIPLY, "div": op.DIVIDE}
OPERATORS |= {"true_divide": op.DIVIDE}
OPERATORS |= {name + "_": operation for name, operation in OPERATORS.items()}


cdef RaggedBase _leader(object operands):
    """The rows that give the result its lengths: the first of those with the most uneven axes."""
    cdef RaggedBase leader = None
    cdef View view
    cdef int deepest = 0, depth
    for operand in operands:
        if isinstance(operand, RaggedBase):
            depth = depth_of(read_rows(<RaggedBase>operand, &view))
            if depth > deepest:
                leader, deepest = operand, depth
    return leader


cdef object _flat(object operand, RaggedBase leader, str what):
    cdef Scalar unused
    if operand is leader:
        return leader.joined
    if not isinstance(operand, (RaggedBase, TensorBase)):
        if operand is None or read_scalar(operand, &unused):
            return operand
        operand = to_tensor(operand, NO_CODE)
    return aligned(operand, leader.fences, leader.joined.rank - 1, what)


cdef int _require_target(object target, RaggedBase leader, str what) except -1:
    """Anything else would be written in a copy."""
    if not isinstance(target, RaggedBase):
        raise TypeError(parameter(what) + " must be a Ragged to take rows, not " + type_of(target))
    if depth_of((<RaggedBase>target).fences) != depth_of(leader.fences):
        raise ShapeError(
            f"a result of shape {shape_text(leader)} cannot be written to rows of shape {shape_text(target)}"
        )
    return 0


cdef RaggedBase _with_a_number_for_each_row(
    int operation, RaggedBase rows, TensorBase column, bint is_first, bint in_place
):
    """The usual broadcast, as in `rows - rows.mean(keepdim=True)`, in one pass. None for any other."""
    cdef View values, numbers
    cdef Recipe recipe
    cdef Formula formula
    cdef Offsets offsets = read_rows(rows, &values)
    read_view(column, &numbers)
    formula.operation = operation
    if not (
        offsets.inner is None and values.rank == 1 and values.strides[0] == 1 and numbers.rank == 2
        and numbers.sizes[0] == offsets.count and numbers.sizes[1] == 1 and numbers.code != BOOL
        and promote(values.code, numbers.code) == values.code
        and dense.plain_recipe(&recipe, &formula, values.code)
        and not (in_place and recipe.result_code != values.code)
    ):
        return None
    if in_place or numbers.code != values.code or numbers.strides[0] != 1:
        column = contiguous_copy(&numbers, values.code)
        numbers.data = column.data
    cdef char* results = values.data
    if in_place:
        check_writable(rows.joined, &values)
    else:
        rows = new_ragged(new_vector(values.sizes[0], recipe.result_code), offsets)
        results = rows.joined.data
    cdef Bounds bounds = Bounds(offsets.data, offsets.data + 1, offsets.count, values.sizes[0], 1)
    cdef Broadcast job = Broadcast(
        recipe.kernel, &formula, results, itemsize(recipe.result_code), values.data, numbers.data,
        itemsize(values.code), is_first, &bounds,
    )
    broadcast_to_segments(&job, recipe.extra_work)
    return rows


cdef object unary(int operation, object rows, object out):
    cdef View view
    cdef Offsets offsets = read_rows(<RaggedBase>rows, &view)
    return new_ragged(dense.unary(operation, (<RaggedBase>rows).joined, out), offsets)


cdef object operate(int operation, object left, object right, object out=None):
    """For Python's operators. `out` is None or `left`."""
    other = right if isinstance(left, RaggedBase) else left
    if isinstance(other, TensorBase):
        rows = left if other is right else right
        result = _with_a_number_for_each_row(operation, rows, other, other is left, out is not None)
        if result is not None:
            return result
    elif not isinstance(other, RaggedBase) and not is_operand(other):
        refuse_tracked(other)
        return NotImplemented
    cdef RaggedBase leader = _leader((left, right))
    left, right = _flat(left, leader, "other"), _flat(right, leader, "other")
    if out is None:
        return new_ragged(dense.binary(operation, left, right, None), leader.fences)
    _require_target(out, leader, "input")
    dense.binary(operation, left, right, left)
    return out


cpdef object over_values(object function, tuple arguments, dict options):
    """Calls an elementwise function, of whose operands some are ragged."""
    cdef View view
    cdef Offsets offsets
    if len(arguments) == 1 and not options and isinstance(arguments[0], RaggedBase):
        offsets, values = read_rows(arguments[0], &view), (<RaggedBase>arguments[0]).joined
        result = function(values)
        if isinstance(result, TensorBase):
            return arguments[0] if result is values else new_ragged(<TensorBase>result, offsets)
    cdef str name = function.__name__
    cdef bint in_place = name.endswith("_")
    if len(arguments) == 2 and not options and isinstance(arguments[1], TensorBase) and name in OPERATORS:
        return operate(OPERATORS[name], arguments[0], arguments[1], arguments[0] if in_place else None)
    cdef RaggedBase leader = _leader((*arguments, *options.values()))
    target = options.get("out")
    if in_place:
        target = arguments[0] if arguments else options.get("input")
    if target is not None:
        _require_target(target, leader, "out" if "out" in options else "input")
    flat_options = {
        key: value if key in NO_OPERANDS else _flat(value, leader, key) for key, value in options.items()
    }
    result = function(*[_flat(value, leader, "other") for value in arguments], **flat_options)
    if isinstance(result, tuple):
        raise TypeError(function_call(name) + " on rows needs the two operands to choose from")
    if target is not None:
        return target
    return new_ragged(<TensorBase>result, leader.fences) if isinstance(result, TensorBase) else result


def equal(input, other):
    """Whether the two have the same lengths, the same features and equal elements."""
    cdef View view
    if not (isinstance(input, RaggedBase) and isinstance(other, RaggedBase)):
        return False
    cdef Offsets first = read_rows(input, &view), second = read_rows(other, &view)
    while first is not None and second is not None and have_same_lengths(first, second):
        first, second = first.inner, second.inner
    return first is None and second is None and joined_in(input).equal(joined_in(other))


def to(RaggedBase input not None, dtype, *, bint non_blocking=False, bint copy=False):
    """The same rows in another dtype. They are shared if they have it already, unless `copy` is set."""
    cdef View view
    cdef Offsets offsets = read_rows(input, &view)
    values = input.joined.to(joined_in(dtype) if isinstance(dtype, RaggedBase) else dtype, copy=copy)
    return input if values is input.joined else new_ragged(values, offsets)
