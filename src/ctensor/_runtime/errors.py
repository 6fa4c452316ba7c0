"""The exceptions that ctensor adds to Python's."""


class ShapeError(ValueError, RuntimeError):
    """Shapes do not fit each other, have more than 32 axes, or have a size that overflows."""

    __module__ = "ctensor"


class RaggedError(ShapeError):
    """Nested data is uneven where it must be even."""

    __module__ = "ctensor"
