"""The dtype objects, and PyTorch's rules for promoting them."""

cimport cython

from ctensor._runtime.elements cimport (
    BOOL, CODE_COUNT, FLOAT32, FLOAT64, INT16, INT32, INT64, NO_CODE, category, is_float, is_signed, itemsize,
    traits_of,
)
from ctensor._runtime.sharing cimport make_immortal


@cython.final
@cython.no_gc
cdef class dtype:
    """The type of a tensor's elements, such as `ctensor.float32`."""

    def __cinit__(self, int code, str name not None):
        if BY_CODE is not None:
            raise TypeError("dtypes cannot be made; use one such as ctensor.float32")
        self._code = code
        self.name = name
        make_immortal(self)

    @property
    def itemsize(self):
        return itemsize(self._code)

    @property
    def is_floating_point(self):
        return is_float(self._code)

    @property
    def is_signed(self):
        return is_signed(self._code)

    @property
    def is_complex(self):
        return False

    def __repr__(self):
        return f"ctensor.{self.name}"

    def __reduce__(self):
        return self.name

    @property
    def __module__(self):
        # Pickles then name `ctensor.float32`, and no private module.
        return "ctensor"


cdef tuple BY_CODE = None
BY_CODE = tuple([dtype(code, traits_of(code).name.decode()) for code in range(CODE_COUNT)])
make_immortal(BY_CODE)
BY_NAME = {(<dtype>each).name: each for each in BY_CODE}
ALL = BY_CODE


cdef dtype dtype_of(int code):
    return <dtype>BY_CODE[code]


cdef str name_of(int code):
    return dtype_of(code).name


cdef int code_of(object given, int default) except -1:
    """The code of a `dtype=` argument, or `default` for None."""
    if type(given) is dtype:
        return (<dtype>given)._code
    if given is None:
        return default
    if given is float:
        return FLOAT64
    if given is int:
        return INT64
    if given is bool:
        return BOOL
    raise TypeError(f"dtype must be a ctensor dtype such as ctensor.float32, not {given!r}")


cdef int common_code(int first, int second) noexcept nogil:
    """The promoted dtype; NO_CODE for uint64 with a signed integer, which nothing holds."""
    cdef int unsigned_code, signed_code
    if first == second:
        return first
    if category(first) != category(second):
        return first if category(first) > category(second) else second
    if is_signed(first) == is_signed(second):
        if itemsize(first) == itemsize(second):
            return FLOAT32  # float16 with bfloat16
        return first if itemsize(first) > itemsize(second) else second
    signed_code, unsigned_code = (first, second) if is_signed(first) else (second, first)
    if itemsize(signed_code) > itemsize(unsigned_code):
        return signed_code
    if itemsize(unsigned_code) == 8:
        return NO_CODE
    return INT16 if itemsize(unsigned_code) == 1 else INT32 if itemsize(unsigned_code) == 2 else INT64


cdef int promote(int first, int second) except -1:
    cdef int code = common_code(first, second)
    if code == NO_CODE:
        raise TypeError(f"no dtype holds both {name_of(first)} and {name_of(second)}; cast one of them")
    return code


def promote_types(dtype type1 not None, dtype type2 not None):
    """The smallest dtype that holds the values of both."""
    return dtype_of(promote(type1._code, type2._code))


def can_cast(dtype from_ not None, dtype to not None):
    """Whether a result of the first dtype may be written in place to a tensor of the second."""
    return category(from_._code) <= category(to._code)
