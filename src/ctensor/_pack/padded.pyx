"""The base of Batch and Pack, which refuses all operators: they would take the padding for data."""

cimport cython


cdef object _refuse(object padded, object other=0):
    """What is no data at all, such as None, is left to Python."""
    if other is None or isinstance(other, str):
        return NotImplemented
    name = type(padded).__name__
    raise TypeError(
        f"a {name} has no operators, since its padding would count as data; apply them to its values, and "
        "pass the result to with_values()"
    )


include "refusals.pxi"
