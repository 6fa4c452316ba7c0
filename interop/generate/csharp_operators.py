"""Writes the operators of C#'s Tensor and Ragged."""

from collections.abc import Iterator

# The sign, Python's name for it and for its reflection, and what it does.
BINARY = [
    ("+", "add", "radd", "Adds elementwise."),
    ("-", "sub", "rsub", "Subtracts elementwise."),
    ("*", "mul", "rmul", "Multiplies elementwise."),
    ("/", "truediv", "rtruediv", "Divides elementwise. Integers give floats, as in Python."),
    ("%", "mod", "rmod", "The remainder, with the sign of the divisor, as in Python."),
    ("&", "and", "rand", "Bitwise and."),
    ("|", "or", "ror", "Bitwise or."),
    ("^", "xor", "rxor", "Bitwise exclusive or."),
    ("<<", "lshift", "rlshift", "Shifts the bits of integers to the left."),
    (">>", "rshift", "rrshift", "Shifts the bits of integers to the right, and keeps the sign."),
    ("==", "eq", "eq", "Compares elementwise, and gives a mask. <c>Equal</c> gives one bool."),
    ("!=", "ne", "ne", "Compares elementwise, and gives a mask."),
    ("<", "lt", "gt", "Compares elementwise, and gives a mask."),
    ("<=", "le", "ge", "Compares elementwise, and gives a mask."),
    (">", "gt", "lt", "Compares elementwise, and gives a mask."),
    (">=", "ge", "le", "Compares elementwise, and gives a mask."),
]
UNARY = [("-", "neg", "Negates elementwise."), ("~", "invert", "Bitwise not, which inverts a mask.")]


def member(summary: str, declaration: str, body: str) -> str:
    return f"    /// <summary>{summary}</summary>\n    public {declaration} =>\n        {body};\n"


def members(owner: str) -> Iterator[str]:
    called = set()

    def call(name: str, first: str, second: str = "") -> str:
        called.add(name)
        return f'Call.To(operator_{name} ??= new("{owner}.__{name}__")).With({first}){second}.To{owner}()'

    for sign, name, reflection, summary in BINARY:
        head = f"static {owner} operator {sign}"
        if owner == "Tensor":
            # A number on either side converts to a Tensor that reaches the core as that number.
            direct, reflected = (
                call(name, "left!", ".WithData(right)"),
                call(reflection, "right", ".With(number)"),
            )
            body = f"left?.Literal is Scalar number ? {reflected} : {direct}"
            yield member(summary, f"{head}(Tensor left, Tensor right)", body)
            continue
        direct = call(name, "left", ".WithData(right.Data, nameof(right))")
        yield member(summary, f"{head}(Ragged left, Operand right)", direct)
        if "shift" not in name:  # C# wants the rows on the left of a shift
            reflected = call(reflection, "right", ".WithData(left.Data, nameof(left))")
            yield member(summary, f"{head}(Operand left, Ragged right)", reflected)
            body = f"left?.Literal is null ? left! {sign} (Operand)right : (Operand)left {sign} right"
            yield member(summary, f"{head}(Ragged left, Ragged right)", body)
    for sign, name, summary in UNARY:
        yield member(summary, f"static {owner} operator {sign}({owner} operand)", call(name, "operand"))
    for sign, test in [("==", "is null"), ("!=", "is not null")]:
        for sides in [f"{owner}? value, Tensor.Null? nothing", f"Tensor.Null? nothing, {owner}? value"]:
            yield member("Tests for null.", f"static bool operator {sign}({sides})", f"value {test}")
    keys = "Compares references, so that these can be keys. <c>Equal</c> compares elements."
    yield member(keys, "override bool Equals(object? obj)", "ReferenceEquals(this, obj)")
    yield member("That of the reference.", "override int GetHashCode()", "RuntimeHelpers.GetHashCode(this)")
    yield "".join(f"    private static Function? operator_{name};\n" for name in sorted(called))
