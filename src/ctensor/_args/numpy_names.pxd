# NumPy's `axis=`, which PyTorch takes for `dim=`. Inline only: there is no module to import.

cdef inline object dim_or_axis(object dim, object axis, object default):
    if axis is None:
        return dim
    if dim is not default:
        raise TypeError("give dim or axis, not both")
    return axis


cdef inline object required_dim(object dim, object axis):
    if dim is None and axis is None:
        raise TypeError("dim is required")
    return dim_or_axis(dim, axis, None)
