"""Parts of error messages that Python, Java and C# spell differently.

A message that is joined from them with `+` keeps all three spellings, and the C table gives a host its own.
An f-string keeps only Python's.
"""

from __future__ import annotations

_JAVA_TYPES = {"bool": "boolean", "int": "long", "float": "double", "str": "String", "dtype": "DType"}
_CSHARP_TYPES = {"int": "long", "float": "double", "str": "string", "dtype": "DType"}
_JAVA_ENUMS = {"fit", "input_layout"}  # of Images, where Python and C# take text
_HOST_TYPES = {"NoneType": "null", "tuple": "an array", "list": "an array", "dict": "a map"}


class Phrase(str):
    """Python's text, with Java's and C#'s beside it."""

    java: str
    csharp: str

    def __new__(cls, python: str, java: str, csharp: str | None = None) -> Phrase:
        phrase = super().__new__(cls, python)
        phrase.java, phrase.csharp = java, java if csharp is None else csharp
        return phrase

    def __add__(self, other: str) -> Phrase:
        return Phrase(*map(str.__add__, spellings(self), spellings(other)))

    def __radd__(self, other: str) -> Phrase:
        return Phrase(*map(str.__add__, spellings(other), spellings(self)))

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def spellings(text: str) -> tuple[str, str, str]:
    """Python's, Java's and C#'s."""
    return (str(text), text.java, text.csharp) if isinstance(text, Phrase) else (text, text, text)


def message_of(error: BaseException) -> str:
    """As `str(error)`, but a Phrase stays one."""
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], Phrase) else str(error)


def _pascal(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_")) + "_" * name.endswith("_")


def _camel(name: str) -> str:
    return name[0] + _pascal(name)[1:]


def parameter(name: str) -> Phrase:
    """pad_value, or padValue."""
    return Phrase(name, "defaultValue" if name == "default" else _camel(name))  # a keyword in both hosts


def function_name(name: str) -> Phrase:
    """index_select, indexSelect or IndexSelect."""
    return Phrase(name, _camel(name), _pascal(name))


def function(name: str) -> Phrase:
    if name in ("tensor", "batch", "ragged"):
        return Phrase(f"{name}()", f"{_pascal(name)}.of()", f"{_pascal(name)}.From()")
    return function_name(name) + "()"


def dtype_constant(name: str) -> Phrase:
    """ctensor.float32, DType.FLOAT32 or DType.Float32."""
    csharp = name.capitalize().replace("Uint", "UInt").replace("Bfloat", "BFloat")
    return Phrase(f"ctensor.{name}", f"DType.{name.upper()}", f"DType.{csharp}")


def cast_method(method: str, dtype: str) -> Phrase:
    """float(), to(DType.FLOAT32) or To(DType.Float32)."""
    constant = dtype_constant(dtype)
    return Phrase(f"{method}()", f"to({constant.java})", f"To({constant.csharp})")


def literal(value: object) -> str:
    """A value as the caller would write it."""
    if value is None or isinstance(value, bool):
        return Phrase(repr(value), "null" if value is None else repr(value).lower())
    if isinstance(value, str):
        return Phrase(repr(value), f'"{value}"')
    if type(value).__name__ == "dtype" and value.__module__ == "ctensor":
        return dtype_constant(repr(value).removeprefix("ctensor."))
    return repr(value)


def setting(name: str, value: object) -> Phrase:
    """An argument with its value: keepdim=True, `true` for keepdim, or keepdim: true."""
    python, java, csharp = spellings(value if isinstance(value, Phrase) else literal(value))
    if name in _JAVA_ENUMS:
        java = f"{_pascal(name)}.{str(value).upper()}"
    return Phrase(f"{name}={python}", f"{java} for {_camel(name)}", f"{_camel(name)}: {csharp}")


def type_of(value: object) -> Phrase:
    """The name of a value's type: NoneType, or null."""
    name = type(value).__name__
    shared = _HOST_TYPES.get(name, name)
    return Phrase(name, _JAVA_TYPES.get(name, shared), _CSHARP_TYPES.get(name, shared))
