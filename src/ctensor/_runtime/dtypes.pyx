"""The dtype objects, and PyTorch's rules for promoting them."""

cimport cython

from ctensor._runtime.elements cimport (
    BOOL, CODE_COUNT, FLOAT16, FLOAT32, FLOAT64, INT16, INT32, INT64, NO_CODE, category, is_float, is_signed,
    itemsize, traits_of,
)
from ctensor._runtime.sharing cimport make_immortal

from ctensor._runtime.wording import dtype_constant, literal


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

    @property
    def __numpy_dtype__(self):
        """What `numpy.dtype` asks for, as when a masked array meets a tensor."""
        import numpy
        return numpy.dtype(self.name)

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
BY_SAFETENSORS_NAME = {traits_of(each._code).safetensors_name.decode(): each for each in BY_CODE}
ALL = BY_CODE

cdef tuple AMBIGUOUS = ("float", "int")
cdef dict OTHER_NAMES = {"short": BY_CODE[INT16], "long": BY_CODE[INT64], "half": BY_CODE[FLOAT16]}
OTHER_NAMES |= {"double": BY_CODE[FLOAT64], "?": BY_CODE[BOOL]}
# NumPy's kind and size, such as "f4".
OTHER_NAMES |= {f"{name[0]}{each.itemsize}": each for name, each in BY_NAME.items() if name != "bfloat16"}


cdef dtype dtype_of(int code):
    return <dtype>BY_CODE[code]


cdef str name_of(int code):
    return dtype_of(code).name


cdef object _spelled(object given):
    """The dtype that Python, PyTorch or NumPy means by it, or else its name; None if it is no dtype."""
    if isinstance(given, str):
        name = given.removeprefix("torch.").removeprefix("ctensor.")
    elif type(given).__name__ == "dtype" and type(given).__module__ == "torch":
        name = repr(given).partition(".")[2]
    elif given is float or given is int or given is bool:
        return dtype_of(FLOAT64 if given is float else INT64 if given is int else BOOL)
    elif hasattr(given, "newbyteorder") and hasattr(given, "isbuiltin"):
        name = given.name
    elif isinstance(given, type) and any([base.__module__ == "numpy" for base in given.__mro__]):
        import numpy
        name = numpy.dtype(given).name
    else:
        return None
    return BY_NAME.get(name) or OTHER_NAMES.get(name.lstrip("<=|"), name)


def is_dtype(given):
    """Whether an argument that may also be a shape or a device is meant as a dtype."""
    if isinstance(given, str):
        return type(_spelled(given)) is dtype or given in AMBIGUOUS
    return type(given) is dtype or _spelled(given) is not None


cdef int code_of(object given, int default) except -1:
    """The code of a `dtype=` argument, or `default` for None."""
    if type(given) is dtype:
        return (<dtype>given)._code
    if given is None:
        return default
    found = _spelled(given)
    if type(found) is dtype:
        return (<dtype>found)._code
    if found is None:
        raise TypeError("dtype must be one such as " + dtype_constant("float32") + ", not " + literal(given))
    if found in AMBIGUOUS:
        raise TypeError(f"dtype {found!r} has 32 bits in PyTorch and 64 in NumPy; say {found}32 or {found}64")
    raise TypeError(f"there is no dtype {found!r}; the dtypes are {', '.join(BY_NAME)}")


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


cdef int _required_code(object given) except -1:
    if given is None:
        raise TypeError("dtype must not be " + literal(None))
    return code_of(given, NO_CODE)


def promote_types(type1, type2):
    """The smallest dtype that holds the values of both."""
    return dtype_of(promote(_required_code(type1), _required_code(type2)))


def can_cast(from_, to):
    """Whether a result of the first dtype may be written in place to a tensor of the second."""
    return category(_required_code(from_)) <= category(_required_code(to))
