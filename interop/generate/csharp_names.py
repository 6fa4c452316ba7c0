"""C#'s spelling of names and literals, and its enums: dtypes, and the options that Python takes as text."""

import json
import re

from ctensor._runtime import dtypes
from ctensor._runtime.wording import dtype_constant
from generate.description import Kind, Operation, Parameter

KEYWORDS = {"base", "checked", "decimal", "fixed", "new", "object", "out", "params", "string"}
# An option's enum is named for its operation and itself, as `PadMode` is, but for these.
ENUM_NAMES = {
    "BatchImagesChannels": "ImageChannels",
    "BatchImagesFit": "ImageFit",
    "BatchImagesInputLayout": "ImageInputLayout",
    "BatchImagesInterpolation": "ImageInterpolation",
    "BatchImagesLayout": "ImageBatchLayout",
    "DivRoundingMode": "RoundingMode",
    "NormP": "NormOrder",
    "ScatterReduce": "ScatterMode",
    "ScatterReduceReduce": "ScatterReduction",
    "SearchsortedSide": "Side",
}
WRITTEN_BY_HAND = {"Side": ("right", "left")}


def pascal(name: str) -> str:
    return re.sub(r"(?:^|[_-])([a-z0-9])", lambda match: match[1].upper(), name)


def camel(name: str) -> str:
    text = "defaultValue" if name == "default" else name[0] + pascal(name)[1:]
    return f"@{text}" if text in KEYWORDS else text


def literal(value: object) -> str:
    return json.dumps(value)


def enum_of(operation: Operation, parameter: Parameter) -> str | None:
    """The name of the enum of the parameter's texts, if the stub lists them."""
    if Kind.TEXT not in parameter.kinds or not parameter.choices:
        return None
    name = pascal(operation.name.rstrip("_")) + pascal(parameter.name)
    return ENUM_NAMES.get(name, name)


def member_of(choice: str) -> str:
    return pascal(choice.lower())


def enum(name: str, summary: str, members: dict[str, str]) -> str:
    """`members` holds the summary of each declaration."""
    lines = [f"    /// <summary>{text}</summary>\n    {member},\n" for member, text in members.items()]
    return f"/// <summary>{summary}</summary>\npublic enum {name}\n{{\n" + "\n".join(lines) + "}\n"


def dtype_source() -> str:
    names = {each: dtype_constant(name).csharp for name, each in dtypes.BY_NAME.items()}
    members = {
        f"{names[each].removeprefix('DType.')} = {each._code}": f"PyTorch's <c>{name}</c>."
        for name, each in dtypes.BY_NAME.items()
    }
    floats = " or ".join(name for each, name in names.items() if each.is_floating_point)
    summary = "The type of a tensor's elements. BFloat16 has no C# type: read it as float."
    return f"""{enum("DType", summary, members)}
internal static partial class Elements
{{
    private static ReadOnlySpan<byte> Sizes => {[each.itemsize for each in dtypes.ALL]};

    public static bool IsFloatingPoint(this DType dtype) => dtype is {floats};
}}
"""


def options_source(described: list[Operation]) -> str:
    spellings: dict[str, tuple[str, ...]] = dict(WRITTEN_BY_HAND)
    enums = []
    for operation in described:
        for parameter in (each for signature in operation.signatures for each in signature.parameters):
            if (name := enum_of(operation, parameter)) is None:
                continue
            if name not in spellings:
                spellings[name] = parameter.choices
                members = {member_of(text): f"Python's <c>{literal(text)}</c>." for text in parameter.choices}
                summary = f"The <c>{camel(parameter.name)}</c> of <c>{pascal(operation.name)}</c>."
                enums.append(enum(name, summary, members))
            if set(spellings[name]) != set(parameter.choices):
                raise ValueError(f"{name} would name two sets of choices; add one to ENUM_NAMES")
    fields = [
        f"    public static readonly string[] {name} = {literal(row)};\n" for name, row in spellings.items()
    ]
    return "\n".join([*enums, "internal static class Spellings\n{\n" + "".join(fields) + "}\n"])
