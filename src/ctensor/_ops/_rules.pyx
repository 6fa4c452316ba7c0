"""The table of elementwise operations, and the one path from operands to a kernel that it drives."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from ctensor._engine.copying cimport Temporaries, move_to_copy
from ctensor._engine.scalars cimport as_double, fits, store_scalar
from ctensor._kernels cimport formula as op
from ctensor._kernels.arithmetic cimport arithmetic
from ctensor._kernels.cast cimport convert
from ctensor._kernels.compare cimport comparison, logic
from ctensor._kernels.division cimport division
from ctensor._kernels.floating cimport floating
from ctensor._kernels.short_floats cimport short_float_kernel
from ctensor._ops._elementwise cimport (
    NUMBER_TIER, Recipe, apply, is_operand, is_true_everywhere, read_operand, read_plain, read_tensor,
    result_code,
)
from ctensor._runtime.dtypes cimport dtype_of, name_of
from ctensor._runtime.elements cimport (
    BOOL, FLOAT32, UINT8, UINT16, Kernel, category, is_integer, is_short_float, itemsize,
)
from ctensor._runtime.layout cimport numel

# What becomes of an operation on one category of dtypes, unless another operation stands in.
cdef enum:
    OWN = -1
    REFUSED = -2
    AS_FLOAT = -3  # the result is float32
    AS_BOOL = -4
    AS_BYTES = -5  # bools as 0 and 1

# How numbers among the operands are read.
cdef enum:
    PLAIN = 0
    HELD = 1  # by the formula, so that the kernel keeps them in registers
    UNROUNDED = 2  # with float32's precision beside a 16-bit float
    MUST_FIT = 4  # an integer that wrapped would give nonsense
    COMPARED = 8  # an integer beyond the dtype decides the result

cdef struct Rule:
    const char* name
    Kernel kernel
    int by_category[3]
    int numbers
    int work

cdef Rule RULES[<int>op.OPERATION_COUNT]


cdef void _rule(
    int operation, const char* name, Kernel kernel, int bools, int integers, int floats, int numbers=PLAIN,
    int work=0,
) noexcept:
    cdef Rule* rule = &RULES[operation]
    rule.name, rule.kernel, rule.numbers, rule.work = name, kernel, numbers, work
    rule.by_category[0], rule.by_category[1], rule.by_category[2] = bools, integers, floats


_rule(op.ADD, "add", arithmetic, op.LOGICAL_OR, OWN, OWN, HELD)
_rule(op.SUBTRACT, "sub", arithmetic, REFUSED, OWN, OWN, HELD)
_rule(op.SCALED_SUM, "add", arithmetic, AS_BYTES, OWN, OWN, HELD)
_rule(op.MULTIPLY, "mul", arithmetic, op.LOGICAL_AND, OWN, OWN, HELD | UNROUNDED)
_rule(op.POWER, "pow", arithmetic, AS_BYTES, OWN, OWN, HELD | MUST_FIT, 150)
_rule(op.MINIMUM, "minimum", arithmetic, op.LOGICAL_AND, OWN, OWN, HELD | MUST_FIT)
_rule(op.MAXIMUM, "maximum", arithmetic, op.LOGICAL_OR, OWN, OWN, HELD | MUST_FIT)
_rule(op.CLAMP, "clamp", arithmetic, AS_BYTES, OWN, OWN, HELD | MUST_FIT)
_rule(op.SHIFT_LEFT, "<<", arithmetic, REFUSED, OWN, REFUSED, HELD | MUST_FIT)
_rule(op.SHIFT_RIGHT, ">>", arithmetic, REFUSED, OWN, REFUSED, HELD | MUST_FIT)
_rule(op.IDENTITY, "+", arithmetic, AS_BYTES, OWN, OWN)
_rule(op.NEGATE, "neg", arithmetic, REFUSED, OWN, OWN)
_rule(op.ABSOLUTE, "abs", arithmetic, REFUSED, OWN, OWN)
_rule(op.SIGN, "sign", arithmetic, AS_BYTES, OWN, OWN)
_rule(op.RELU, "relu", arithmetic, REFUSED, OWN, OWN)
_rule(op.SQUARE, "pow", arithmetic, REFUSED, OWN, OWN)
_rule(op.CUBE, "pow", arithmetic, REFUSED, OWN, OWN)

_rule(op.FLOOR_DIVIDE, "floor_divide", division, REFUSED, OWN, OWN, MUST_FIT, 40)
_rule(op.TRUNC_DIVIDE, "div", division, REFUSED, OWN, OWN, MUST_FIT, 20)
_rule(op.REMAINDER, "remainder", division, REFUSED, OWN, OWN, MUST_FIT, 30)
_rule(op.FMOD, "fmod", division, REFUSED, OWN, OWN, MUST_FIT, 30)

_rule(op.DIVIDE, "div", floating, AS_FLOAT, AS_FLOAT, OWN, HELD | UNROUNDED)
_rule(op.LERP, "lerp", floating, REFUSED, REFUSED, OWN, HELD | UNROUNDED)
_rule(op.RECIPROCAL, "reciprocal", floating, AS_FLOAT, AS_FLOAT, OWN)
_rule(op.INVERSE_SQUARE, "pow", floating, AS_FLOAT, AS_FLOAT, OWN)
_rule(op.SQRT, "sqrt", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 8)
_rule(op.RSQRT, "rsqrt", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 12)
_rule(op.NAN_TO_NUM, "nan_to_num", floating, op.IDENTITY, op.IDENTITY, OWN)
_rule(op.FLOOR, "floor", floating, REFUSED, op.IDENTITY, OWN)
_rule(op.CEIL, "ceil", floating, REFUSED, op.IDENTITY, OWN)
_rule(op.TRUNC, "trunc", floating, REFUSED, op.IDENTITY, OWN)
_rule(op.ROUND, "round", floating, REFUSED, op.IDENTITY, OWN)
_rule(op.ROUND_TO_FRACTION, "round with decimals", floating, REFUSED, REFUSED, OWN)
_rule(op.ROUND_TO_MULTIPLE, "round with decimals", floating, REFUSED, REFUSED, OWN)
_rule(op.EXP, "exp", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 20)
_rule(op.LOG, "log", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 30)
_rule(op.LOG1P, "log1p", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 30)
_rule(op.SIN, "sin", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 30)
_rule(op.COS, "cos", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 30)
_rule(op.TANH, "tanh", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 30)
_rule(op.SIGMOID, "sigmoid", floating, AS_FLOAT, AS_FLOAT, OWN, PLAIN, 30)

_rule(op.EQUAL, "eq", comparison, OWN, OWN, OWN, HELD | COMPARED)
_rule(op.NOT_EQUAL, "ne", comparison, OWN, OWN, OWN, HELD | COMPARED)
_rule(op.LESS, "lt", comparison, OWN, OWN, OWN, HELD | COMPARED)
_rule(op.LESS_EQUAL, "le", comparison, OWN, OWN, OWN, HELD | COMPARED)
_rule(op.GREATER, "gt", comparison, OWN, OWN, OWN, HELD | COMPARED)
_rule(op.GREATER_EQUAL, "ge", comparison, OWN, OWN, OWN, HELD | COMPARED)
_rule(op.IS_CLOSE, "isclose", comparison, AS_BYTES, OWN, OWN, PLAIN, 10)
_rule(op.IS_NAN, "isnan", comparison, op.NEVER, op.NEVER, OWN)
_rule(op.IS_INF, "isinf", comparison, op.NEVER, op.NEVER, OWN)
_rule(op.IS_FINITE, "isfinite", comparison, op.ALWAYS, op.ALWAYS, OWN)

_rule(op.NEVER, "false", logic, OWN, OWN, OWN)
_rule(op.ALWAYS, "true", logic, OWN, OWN, OWN)
_rule(op.LOGICAL_AND, "logical_and", logic, OWN, OWN, AS_BOOL)
_rule(op.LOGICAL_OR, "logical_or", logic, OWN, OWN, AS_BOOL)
_rule(op.LOGICAL_XOR, "logical_xor", logic, OWN, OWN, AS_BOOL)
_rule(op.LOGICAL_NOT, "logical_not", logic, OWN, OWN, AS_BOOL)
_rule(op.BITWISE_AND, "bitwise_and", logic, op.LOGICAL_AND, OWN, REFUSED)
_rule(op.BITWISE_OR, "bitwise_or", logic, op.LOGICAL_OR, OWN, REFUSED)
_rule(op.BITWISE_XOR, "bitwise_xor", logic, op.LOGICAL_XOR, OWN, REFUSED)
_rule(op.BITWISE_NOT, "bitwise_not", logic, op.LOGICAL_NOT, OWN, REFUSED)


cdef int _refuse(int operation, int code) except -1:
    raise TypeError(f"{RULES[operation].name.decode()} does not take {name_of(code)}; cast it first")


cdef int require_same_dtype(str name, int first, int second) except -1:
    if first != second:
        raise TypeError(f"{name} needs tensors of one dtype, not {name_of(first)} and {name_of(second)}")
    return 0


cdef inline bint _divides_by_multiplying(const Formula* formula, const Operand* divisor) noexcept:
    return is_integer(formula.code) and divisor.tier == NUMBER_TIER and divisor.number.value.integer > 1


cdef inline int _hold_numbers(Formula* formula, const Operand* inputs, int count) noexcept:
    """Move the last inputs into the formula, if each is one value. Returns how many are left."""
    cdef const Rule* rule = &RULES[formula.operation]
    cdef int left = 2 if formula.operation == op.LERP else 1, i
    formula.has_numbers = count > left and inputs[left].view.rank == inputs[count - 1].view.rank == 0 and (
        _divides_by_multiplying(formula, &inputs[1]) if rule.kernel == division else rule.numbers & HELD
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
    RULES[formula.operation].kernel(data, count, &formula)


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
    if code >= UINT16 and formula.operation < op.EQUAL:
        _refuse(asked, code)
    formula.code = UINT8 if handling == AS_BYTES else FLOAT32 if is_short_float(code) else code
    recipe.kernel, recipe.context = RULES[formula.operation].kernel, formula
    recipe.extra_work = RULES[formula.operation].work
    recipe.result_code, recipe.codes[0] = code, formula.code
    if op.EQUAL <= formula.operation < op.BITWISE_AND:
        recipe.result_code = recipe.codes[0] = BOOL
    count = _hold_numbers(formula, inputs, count)
    cdef bint could_hold = count == 2 and not formula.has_numbers and RULES[formula.operation].numbers & HELD
    recipe.for_one_value = &_for_one_value if could_hold else <Kernel>NULL
    for i in range(count):
        recipe.codes[i + 1] = formula.code
    return count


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


cdef TensorBase evaluate_as(
    int code, Formula* formula, Operand* inputs, int count, object out, bint in_place
):
    """Compute a formula for inputs whose common dtype is `code`. Changes `formula` and `inputs`."""
    cdef Recipe recipe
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
    cdef int numbers = RULES[formula.operation].numbers, i
    cdef int64_t unused
    for i in range(count):
        if inputs[i].tier == NUMBER_TIER and numbers & MUST_FIT:
            store_scalar(&inputs[i].number, <char*>&unused, code)
        elif inputs[i].tier == NUMBER_TIER and numbers & COMPARED and not fits(&inputs[i].number, code):
            formula.operation = _outcome(formula.operation, (as_double(&inputs[i].number) > 0) == i)
            break
    if RULES[formula.operation].kernel == division:
        _refuse_zero_divisor(inputs, code)
    return 0


cdef int _round_to(int code, const Formula* formula, Operand* inputs, int count, Temporaries held) except -1:
    """Give inputs the 16-bit dtype first, so that `half(0.1) == 0.1`."""
    cdef bint keeps_numbers = RULES[formula.operation].numbers & UNROUNDED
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
    cdef bint on_truths = op.LOGICAL_AND <= formula.operation <= op.LOGICAL_XOR
    cdef bint mixed_truths = on_truths and inputs[0].view.code != inputs[1].view.code
    cdef int code = BOOL if mixed_truths else result_code(inputs, count)
    if formula.operation == op.SUBTRACT and (_is_bool(&inputs[0]) or _is_bool(&inputs[1])):
        raise TypeError("sub does not take bool; use ~ to invert a mask, ^ to compare two, or cast it first")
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
    cdef bint needs_tensor = operation in (op.POWER, op.REMAINDER) or operation >= op.EQUAL  # as in PyTorch
    if needs_tensor and operands[0].tier == operands[1].tier == NUMBER_TIER:
        raise TypeError(f"{RULES[operation].name.decode()} needs a tensor, and got two numbers")
    return evaluate(&formula, operands, 2, out, out is input)


cdef object operate(int operation, object left, object right, object out=None):
    """For Python's operators, which leave an unknown operand to its own type."""
    return binary(operation, left, right, out) if is_operand(left) and is_operand(right) else NotImplemented


def result_type(tensor1, tensor2):
    """The dtype that arithmetic on the two gives. Each is a tensor or a number."""
    cdef Operand operands[2]
    cdef Temporaries held = Temporaries()
    read_operand(tensor1, &operands[0], "tensor1", held)
    read_operand(tensor2, &operands[1], "tensor2", held)
    return dtype_of(result_code(operands, 2))
