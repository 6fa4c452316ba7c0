"""The type of `Tensor.shape`. It is compiled so that `shape[0]` runs no Python frame."""


cdef extern from "Python.h":
    object tuple_item "PyTuple_Type.tp_as_mapping->mp_subscript"(object items, object index)


class Size(tuple):
    """The sizes of a tensor's axes: a tuple of integers."""

    __module__ = "ctensor"
    __slots__ = ()

    def numel(self):
        count = 1
        for size in self:
            count *= size
        return count

    def __getitem__(self, index, /):
        if not isinstance(self, tuple):
            raise TypeError(f"this is a method of Size, not of {type(self).__name__}")
        return Size(tuple_item(self, index)) if type(index) is slice else tuple_item(self, index)

    def __add__(self, other, /):
        return Size((*self, *other)) if isinstance(other, tuple) else NotImplemented

    def __radd__(self, other, /):
        return Size((*other, *self)) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, count, /):
        return Size(tuple(self) * count) if hasattr(count, "__index__") else NotImplemented

    __rmul__ = __mul__

    def __repr__(self):
        return f"ctensor.Size({list(self)})"
