"""What the protocols leave unsaid about the arrays of PyTorch, NumPy, pandas and Pillow.

Each is known by its attributes, so that none of these libraries is imported for another's data.
"""


cpdef bint is_missing(object item) except -1:
    """None, `pd.NA`, `np.ma.masked` or a null Arrow scalar."""
    if item is None:
        return True
    cdef str name = type(item).__name__
    if name.endswith("Scalar"):
        return getattr(item, "is_valid", True) is False
    return name == "NAType" or name == "MaskedConstant"


cdef bint is_lazy(object tensor) except -1:
    """Whether it is a PyTorch view whose memory holds the negatives of the values that it shows."""
    return hasattr(tensor, "is_neg") and tensor.is_neg()


cdef bint overrides_dispatch(object kind) except -1:
    """Whether a class of PyTorch tensors computes its own values, as fake and distributed ones do."""
    return hasattr(getattr(kind, "__torch_dispatch__", None), "__func__")


cdef object in_memory(object tensor):
    """A PyTorch tensor whose memory holds the values of this one. Any other object is given back."""
    if not hasattr(tensor, "resolve_neg"):
        return tensor
    layout = str(tensor.layout).removeprefix("torch.")
    if tensor.is_nested:
        raise TypeError("a nested PyTorch tensor has no one shape; pass it to batch() or ragged()")
    if layout != "strided":
        raise TypeError(f"a PyTorch tensor of layout {layout} has no dense memory; call to_dense() first")
    if tensor.is_quantized:
        raise TypeError("a quantized PyTorch tensor does not hold its values; call dequantize() first")
    if tensor.is_meta or overrides_dispatch(type(tensor)):
        kind = "meta tensor" if tensor.is_meta else type(tensor).__name__
        raise TypeError(f"a {kind} of PyTorch has no memory to read")
    return (tensor.detach() if tensor.requires_grad else tensor).resolve_conj().resolve_neg()


cdef object masked_places(object array):
    """The bools that mark an ndarray's missing values, or None if it has none."""
    mask = getattr(array, "mask", None)
    return mask if mask is not None and array.dtype.names is None and mask.any() else None


cpdef object as_ndarray(object value):
    """The array that `__array__` or `__array_interface__` gives, masked where pandas has a null."""
    import numpy
    if not (hasattr(value, "isna") and hasattr(getattr(value, "dtype", None), "na_value")):
        return numpy.asanyarray(value)
    # pandas would turn the nulls into NaN, and with them the integers into floats.
    missing = numpy.asarray(value.isna())
    if not missing.any():
        return numpy.asarray(value)
    known = numpy.asarray(value[~missing])
    values = numpy.zeros(len(missing), known.dtype)
    values[~missing] = known
    return numpy.ma.MaskedArray(values, missing)


cdef list pandas_columns(object frame):
    """An ndarray for each column of a data frame; None unless all hold numbers."""
    cdef list columns = [
        as_ndarray(column.convert_dtypes() if column.dtype == object else column)
        for _, column in frame.items()
    ]
    return columns if all([column.dtype.kind in "biuf" for column in columns]) else None
