"""Questions about a value or a dtype."""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from ctensor._engine.scalars cimport integer_limits
from ctensor._runtime.dtypes cimport code_of, name_of
from ctensor._runtime.elements cimport BOOL, FLOAT32, is_float, is_integer, itemsize, traits_of
from ctensor._runtime.tensor cimport TensorBase

import math


def is_tensor(obj, /):
    """Whether the object is a ctensor tensor."""
    return isinstance(obj, TensorBase)


@cython.final
cdef class finfo:
    """The limits of a floating-point dtype; by default, of float32."""

    cdef readonly str dtype
    cdef readonly int bits
    cdef readonly double eps, max, min, resolution, smallest_normal, tiny

    def __init__(self, type=None):
        cdef int code = code_of(type, FLOAT32), digits = traits_of(code).digits
        if not is_float(code):
            raise TypeError(f"finfo takes a floating-point dtype, not {name_of(code)}; use iinfo")
        self.dtype, self.bits = name_of(code), 8 * itemsize(code)
        highest_exponent = (1 << (self.bits - digits - 1)) - 1
        self.eps = math.ldexp(1, 1 - digits)
        self.max = math.ldexp(2 - self.eps, highest_exponent)
        self.min = -self.max
        self.tiny = self.smallest_normal = math.ldexp(1, 1 - highest_exponent)
        self.resolution = float(f"1e{math.ceil(math.log10(self.eps))}")

    def __repr__(self):
        names = "resolution", "min", "max", "eps", "smallest_normal", "tiny"
        limits = ", ".join([f"{name}={getattr(self, name):g}" for name in names])
        return f"finfo({limits}, dtype={self.dtype})"


@cython.final
cdef class iinfo:
    """The limits of an integer dtype."""

    cdef readonly str dtype
    cdef readonly int bits
    cdef readonly int64_t min
    cdef readonly uint64_t max

    def __init__(self, type not None):
        cdef int code = code_of(type, BOOL)
        if not is_integer(code):
            raise TypeError(f"iinfo takes an integer dtype, not {name_of(code)}")
        self.dtype, self.bits = name_of(code), 8 * itemsize(code)
        integer_limits(code, &self.min, &self.max)

    def __repr__(self):
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype})"
