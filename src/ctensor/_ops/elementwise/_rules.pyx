"""The one path from operands to an elementwise kernel, which the rows of operations.toml drive."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from ctensor._engine.copying cimport Temporaries, move_to_copy
from ctensor._engine.gradients cimport refuse_tracked
from ctensor._engine.scalars cimport as_double, fits, store_scalar
from ctensor._kernels.copying.cast cimport convert
cimport ctensor._kernels.elementwise.operations as op
from ctensor._kernels.elementwise.short_floats cimport short_float_kernel
from ctensor._ops.elementwise._elementwise cimport (
    NUMBER_TIER, Recipe, apply, is_operand, is_true_everywhere, read_operand, read_plain, read_tensor,
    result_code,
)
from ctensor._runtime.dtypes cimport dtype_of, name_of
from ctensor._runtime.elements cimport (
    BOOL, FLOAT32, UINT8, Kernel, category, is_integer, is_short_float, itemsize,
)
from ctensor._runtime.layout cimport numel

from ctensor._runtime.wording import Phrase, function_name

# What becomes of an operation on one category of dtypes, unless another operation stands in.
cdef enum:
    OWN = -1
    REFUSED = -2
    AS_FLOAT = -3  # the result is float32
    AS_BOOL = -4
    AS_BYTES = -5  # bools as 0 and 1

# The traits of an operation.
cdef enum:
    HELD = 1  # numbers are held by the formula, so that the kernel keeps them in registers
    UNROUNDED = 2  # a number keeps float32's precision beside a 16-bit float
    MUST_FIT = 4  # a number that wrapped would give nonsense
    COMPARED = 8  # a number beyond the dtype decides the result
    DIVIDES = 16  # an integer divisor may not be zero
    GIVES_BOOL = 32
    ON_TRUTHS = 64  # inputs of different dtypes are read as bools
    NEEDS_TENSOR = 128  # two numbers are refused, as in PyTorch

ctypedef Kernel (*KernelFinder)(int code) noexcept nogil

cdef struct Rule:
    const char* name
    KernelFinder kernel_for
    int by_category[3]
    int traits
    int work

cdef Rule RULES[<int>op.OPERATION_COUNT]


cdef void _rule(
    int operation, const char* name, KernelFinder kernel_for, int bools, int integers, int floats, int traits,
    int work,
) noexcept:
    RULES[operation] = Rule(name, kernel_for, [bools, integers, floats], traits, work)


include "_rule_table.pxi"


cdef inline bint _has(int operation, int trait) noexcept:
    return RULES[operation].traits & trait


cdef object _name(int operation):
    name = RULES[operation].name.decode()
    return function_name(name) if name.isidentifier() else name


cdef int _refuse(int operation, int code) except -1:
    raise TypeError(_name(operation) + f" does not take {name_of(code)}; cast it first")


cdef int require_same_dtype(str name, int first, int second) except -1:
    if first != second:
        raise TypeError(
            function_name(name) + f" needs tensors of one dtype, not {name_of(first)} and {name_of(second)}"
        )
    return 0


cdef inline bint _divides_by_multiplying(const Formula* formula, const Operand* divisor) noexcept:
    return is_integer(formula.code) and divisor.tier == NUMBER_TIER and divisor.number.value.integer > 1


cdef inline int _hold_numbers(Formula* formula, const Operand* inputs, int count) noexcept:
    """Move the last inputs into the formula, if each is one value. Returns how many are left."""
    cdef int left = 2 if formula.operation == op.LERP else 1, i
    formula.has_numbers = count > left and inputs[left].view.rank == inputs[count - 1].view.rank == 0 and (
        _has(formula.operation, HELD)
        or (_has(formula.operation, DIVIDES) and _divides_by_multiplying(formula, &inputs[1]))
    )
    if not formula.has_numbers:
        return count
    for i in range(left, count):
        convert(<char*>&formula.numbers[i - left], formula.code, inputs[i].view.data, inputs[i].view.code, 1)
    return left


cdef void _for_one_value(char** data, int64_t count, void* context) noexcept nogil:
    """Holds the second input as a number, for a row along which it does not change."""
    cdef Formula formula = (<Formula*>context)[0]
    formula.has_numbers = True
    memcpy(formula.numbers, data[2], itemsize(formula.code))
    RULES[formula.operation].kernel_for(formula.code)(data, count, &formula)


cdef int _write_recipe(
    Recipe* recipe, int code, Formula* formula, const Operand* inputs, int count
) except -1:
    """Returns how many inputs the kernel takes."""
    cdef int asked = formula.operation, handling = RULES[asked].by_category[category(code)], i
    while handling >= 0:
        formula.operation = handling
        handling = RULES[handling].by_category[category(code)]
    if handling == REFUSED:
        _refuse(asked, code)
    code = FLOAT32 if handling == AS_FLOAT else BOOL if handling == AS_BOOL else code
    formula.code = UINT8 if handling == AS_BYTES else FLOAT32 if is_short_float(code) else code
    recipe.kernel, recipe.context = RULES[formula.operation].kernel_for(formula.code), formula
    if recipe.kernel == NULL:
        _refuse(asked, code)
    recipe.extra_work = RULES[formula.operation].work
    recipe.result_code, recipe.codes[0] = code, formula.code
    if _has(formula.operation, GIVES_BOOL):
        recipe.result_code = recipe.codes[0] = BOOL
    formula.input_count = count
    count = _hold_numbers(formula, inputs, count)
    cdef bint could_hold = count == 2 and not formula.has_numbers and _has(formula.operation, HELD)
    recipe.for_one_value = &_for_one_value if could_hold else <Kernel>NULL
    for i in range(count):
        recipe.codes[i + 1] = formula.code
    return count


cdef bint plain_recipe(Recipe* recipe, Formula* formula, int code) except -1:
    """For two vectors of one dtype. False where they, or the result, would need a check or a cast."""
    cdef Operand inputs[2]
    if code == BOOL or _has(formula.operation, DIVIDES):
        return False
    inputs[0].view.rank = inputs[1].view.rank = 1
    _write_recipe(recipe, code, formula, inputs, 2)
    return recipe.codes[1] == code and recipe.codes[0] == recipe.result_code


cdef void _skip_float32_tiles(Recipe* recipe, int operation, const Operand* inputs, int count) noexcept:
    """Take the kernel that reads 16-bit floats as they are, if there is one and no input is wider."""
    cdef int code = recipe.result_code, i
    cdef Kernel kernel = short_float_kernel(operation, code)
    for i in range(count):
        if inputs[i].view.code != code:
            return
    if kernel != NULL:
        recipe.kernel, recipe.for_one_value = kernel, NULL
        for i in range(count + 1):
            recipe.codes[i] = code


cdef inline bint _is_column(const Operand* operand) noexcept:
    return operand.view.rank > 0 and operand.view.sizes[operand.view.rank - 1] == 1


cdef TensorBase evaluate_as(
    int code, Formula* formula, Operand* inputs, int count, object out, bint in_place
):
    """Compute a formula for inputs whose common dtype is `code`. Changes `formula` and `inputs`."""
    cdef Recipe recipe
    if formula.operation in (op.ADD, op.MULTIPLY) and _is_column(&inputs[0]) and not in_place:
        if inputs[1].view.rank and not _is_column(&inputs[1]):  # only a last input is held along a row
            inputs[0].view, inputs[1].view = inputs[1].view, inputs[0].view
    count = _write_recipe(&recipe, code, formula, inputs, count)
    if is_short_float(recipe.result_code):
        _skip_float32_tiles(&recipe, formula.operation, inputs, count)
    return apply(&recipe, inputs, count, out, in_place)


cdef bint _holds_as(int code, Formula* formula, Operand* inputs) except -1:
    cdef Recipe recipe
    cdef int count = _write_recipe(&recipe, code, formula, inputs, 2)
    return is_true_everywhere(&recipe, inputs, count)


cdef int _refuse_zero_divisor(const Operand* inputs, int code) except -1:
    cdef Operand compared[2]
    cdef Formula formula
    if numel(&inputs[0].view) == 0 or (inputs[1].tier == NUMBER_TIER and inputs[1].number.value.integer):
        return 0
    formula.operation, compared[0] = op.NOT_EQUAL, inputs[1]
    read_plain(0, &compared[1], "zero")
    if not _holds_as(code, &formula, compared):
        raise ZeroDivisionError("integer division by zero")
    return 0


cdef int _outcome(int operation, bint first_is_less) noexcept:
    """Of comparing two values that are known to differ."""
    if operation == op.EQUAL or operation == op.NOT_EQUAL:
        return op.ALWAYS if operation == op.NOT_EQUAL else op.NEVER
    return op.ALWAYS if (operation == op.LESS or operation == op.LESS_EQUAL) == first_is_less else op.NEVER


cdef int _check_integers(Formula* formula, const Operand* inputs, int count, int code) except -1:
    cdef int traits = RULES[formula.operation].traits, i
    cdef int64_t unused
    for i in range(count):
        if inputs[i].tier == NUMBER_TIER and traits & MUST_FIT:
            store_scalar(&inputs[i].number, <char*>&unused, code)
        elif inputs[i].tier == NUMBER_TIER and traits & COMPARED and not fits(&inputs[i].number, code):
            formula.operation = _outcome(formula.operation, (as_double(&inputs[i].number) > 0) == i)
            break
    if traits & DIVIDES:
        _refuse_zero_divisor(inputs, code)
    return 0


cdef int _round_to(int code, const Formula* formula, Operand* inputs, int count, Temporaries held) except -1:
    """Give inputs the 16-bit dtype first, so that `half(0.1) == 0.1`."""
    cdef bint keeps_numbers = _has(formula.operation, UNROUNDED)
    cdef uint64_t rounded = 0
    cdef int i
    for i in range(count):
        if inputs[i].view.code == code:
            continue
        if inputs[i].view.rank:
            move_to_copy(&inputs[i].view, code, held)
        elif not keeps_numbers:
            convert(<char*>&rounded, code, inputs[i].view.data, inputs[i].view.code, 1)
            inputs[i].number.value.natural = rounded
            inputs[i].view.data, inputs[i].view.code = <char*>&inputs[i].number.value, code
    return 0


cdef int _simplify_power(Formula* formula, double exponent, int code) except -1:
    """Returns how many inputs are left, since the usual exponents have loops of their own."""
    if exponent < 0 and is_integer(code):
        raise ValueError("integers cannot be raised to a negative integer power; cast them to a float dtype")
    formula.operation = (
        op.SQUARE if exponent == 2 else op.CUBE if exponent == 3 else op.IDENTITY if exponent == 1
        else op.SQRT if exponent == 0.5 else op.RSQRT if exponent == -0.5
        else op.RECIPROCAL if exponent == -1 else op.INVERSE_SQUARE if exponent == -2 else op.POWER
    )
    return 2 if formula.operation == op.POWER else 1


cdef inline bint _is_bool(const Operand* operand) noexcept:
    return (operand.number.code if operand.tier == NUMBER_TIER else operand.view.code) == BOOL


cdef TensorBase evaluate(Formula* formula, Operand* inputs, int count, object out, bint in_place):
    """Promote and check the inputs, and compute the formula. Changes `formula` and `inputs`."""
    cdef bint mixed_truths = _has(formula.operation, ON_TRUTHS) and inputs[0].view.code != inputs[1].view.code
    cdef int code = BOOL if mixed_truths else result_code(inputs, count)
    if formula.operation == op.SUBTRACT and (_is_bool(&inputs[0]) or _is_bool(&inputs[1])):
        raise TypeError(
            function_name("sub") + " does not take bool; use " + Phrase("~", "logicalNot()", "~")
            + " to invert a mask, " + Phrase("^", "logicalXor()", "^") + " to compare two, or cast it first"
        )
    if formula.operation == op.POWER and inputs[1].tier == NUMBER_TIER:
        count = _simplify_power(formula, as_double(&inputs[1].number), code)
    if is_integer(code):
        _check_integers(formula, inputs, count, code)
    elif is_short_float(code):
        held = Temporaries()
        _round_to(code, formula, inputs, count, held)
    return evaluate_as(code, formula, inputs, count, out, in_place)


cdef bint holds_everywhere(Formula* formula, Operand* inputs) except -1:
    """Whether a comparison of two inputs is true at each position. Changes `formula` and `inputs`."""
    cdef int code = result_code(inputs, 2)
    if is_integer(code):
        _check_integers(formula, inputs, 2, code)
    elif is_short_float(code):
        held = Temporaries()
        _round_to(code, formula, inputs, 2, held)
    return _holds_as(code, formula, inputs)


cdef bint contains(TensorBase tensor, object element) except -1:
    cdef Formula formula
    cdef Operand operands[2]
    formula.operation = op.NOT_EQUAL
    cdef Temporaries held = Temporaries()
    read_tensor(tensor, &operands[0])
    read_operand(element, &operands[1], "other", held)
    return not holds_everywhere(&formula, operands)


cdef TensorBase unary(int operation, TensorBase input, object out):
    cdef Formula formula
    cdef Operand operand
    formula.operation = operation
    read_tensor(input, &operand)
    return evaluate_as(operand.view.code, &formula, &operand, 1, out, False)


cdef TensorBase binary(int operation, object input, object other, object out):
    """In place, if `out` is `input`."""
    cdef Formula formula
    cdef Operand operands[2]
    formula.operation = operation
    if not (read_plain(input, &operands[0], "input") and read_plain(other, &operands[1], "other")):
        held = Temporaries()
        read_operand(input, &operands[0], "input", held)
        read_operand(other, &operands[1], "other", held)
    if _has(operation, NEEDS_TENSOR) and operands[0].tier == operands[1].tier == NUMBER_TIER:
        raise TypeError(_name(operation) + " needs a tensor, and got two numbers")
    return evaluate(&formula, operands, 2, out, out is input)


cdef object operate(int operation, object left, object right, object out=None):
    """For Python's operators, which leave an unknown operand to its own type."""
    if is_operand(left) and is_operand(right):
        return binary(operation, left, right, out)
    if out is not None:  # Python would go on to the plain operator, and leave `out` as it was
        refuse_tracked(right)
    return NotImplemented


def result_type(tensor1, tensor2):
    """The dtype that arithmetic on the two gives. Each is a tensor or a number."""
    cdef Operand operands[2]
    cdef Temporaries held = Temporaries()
    read_operand(tensor1, &operands[0], "tensor1", held)
    read_operand(tensor2, &operands[1], "tensor2", held)
    return dtype_of(result_code(operands, 2))
