"""Single numbers, between Python and a tensor's elements."""

from cpython.buffer cimport PyObject_CheckBuffer
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Check
from libc.math cimport fabs, floor, isfinite, signbit

from ctensor._engine.gradients cimport refuse_tracked
from ctensor._kernels.copying.cast cimport convert
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport (
    BOOL, CODE_COUNT, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, NO_CODE, UINT64, is_float,
    is_signed, itemsize, traits_of,
)
from ctensor._runtime.layout cimport View
from ctensor._runtime.sharing cimport load_int, make_immortal, store_int
from ctensor._runtime.tensor cimport TensorBase, read_view

from ctensor._runtime.wording import parameter, type_of

import sys

# JPype's numbers are Python's with a Java type on top, which their name gives.
cdef dict JAVA_CODES = {
    "JBoolean": BOOL, "JByte": INT8, "JShort": INT16, "JInt": INT32, "JDouble": FLOAT64,
    "java.lang.Boolean": BOOL, "java.lang.Byte": INT8, "java.lang.Short": INT16,
    "java.lang.Integer": INT32, "java.lang.Double": FLOAT64,
}
cdef dict numpy_codes = {}
cdef set exact_types = set()  # that were met, which spares their other numbers the questions
cdef int knows_numpy = False  # set once `numpy_codes` is whole
make_immortal(JAVA_CODES)
make_immortal(numpy_codes)
make_immortal(exact_types)


cdef int _numpy_code(object number) except -1:
    cdef int code
    if not load_int(&knows_numpy) and "numpy" in sys.modules:
        import numpy
        for code in range(CODE_COUNT):
            if traits_of(code).buffer_format != NULL:
                numpy_codes[numpy.dtype(name_of(code)).type] = code
        for kind in (numpy.intc, numpy.uintc, numpy.longlong, numpy.ulonglong):  # C has two types of one size
            numpy_codes[kind] = numpy_codes[numpy.dtype(numpy.dtype(kind).name).type]
        store_int(&knows_numpy, True)
    return numpy_codes.get(type(number), NO_CODE)


cdef inline void _set(Scalar* scalar, int code, int own_code) noexcept nogil:
    scalar.code, scalar.own_code, scalar.huge = code, own_code, False


cdef int _read_integer(object number, Scalar* scalar) except -1:
    cdef int overflow = 0
    _set(scalar, INT64, INT64)
    scalar.value.integer = PyLong_AsLongLongAndOverflow(number, &overflow)
    if overflow > 0 and number.bit_length() <= 64:
        scalar.code = UINT64
        scalar.value.natural = number
    elif overflow:
        scalar.code, scalar.huge = FLOAT64, True
        scalar.value.real = number
    return 0


cdef bint read_scalar(object number, Scalar* scalar) except -1:
    """Read a Python or NumPy number. False for all else, tensors too."""
    if type(number) is float:
        _set(scalar, FLOAT64, FLOAT32)
        scalar.value.real = PyFloat_AS_DOUBLE(number)
    elif type(number) is int:
        _read_integer(number, scalar)
    elif type(number) is bool:
        load_scalar("\1" if number is True else "\0", BOOL, scalar)
    elif isinstance(number, (list, tuple, TensorBase)):
        return False
    else:
        return _read_other(number, scalar)
    return True


cdef bint _offers_elements(object value) except -1:
    """An array of one element may also have `__index__` and `__float__`."""
    return hasattr(value, "__array__") or hasattr(type(value), "__array_interface__")


cdef bint _is_array_of_rank_0(object value) except -1:
    return getattr(value, "ndim", None) == 0 and hasattr(value, "item") and not getattr(value, "mask", False)


cdef bint _is_declared_real(object number) except -1:
    """As Decimal, Fraction and those of SymPy and gmpy2 are. Some are sequences too, of bits."""
    numbers = sys.modules.get("numbers")
    if numbers is None or not isinstance(number, numbers.Number):
        return False
    return isinstance(number, numbers.Real) or not isinstance(number, numbers.Complex)


cdef int _read_exactly(object number, Scalar* scalar) except -1:
    """A number of more digits than a double has. A whole one counts as the integer that it is."""
    cdef double real = number
    _set(scalar, FLOAT64, FLOAT64)
    scalar.value.real = real
    if real == floor(real) and fabs(real) <= 2.0 ** 64 and (real != 0 or not signbit(real)):
        whole = int(number)
        if whole == number and (whole.bit_length() < 64 or (whole > 0 and whole.bit_length() == 64)):
            _read_integer(whole, scalar)
            scalar.own_code = FLOAT64
    return 0


cdef bint _read_other(object number, Scalar* scalar) except -1:
    cdef int code = _numpy_code(number)
    if code != NO_CODE:
        load_scalar(<char*><PyObject*>number + sizeof(PyObject), code, scalar)
        return True
    if type(number) in exact_types:
        _read_exactly(number, scalar)
        return True
    if PyObject_CheckBuffer(number) and type(number).__name__ != "longdouble":
        return False
    cdef bint is_builtin = isinstance(number, (int, float))
    if not is_builtin and (hasattr(number, "__dlpack__") or isinstance(number, complex)):
        return False
    cdef bint is_real = is_builtin or _is_declared_real(number)
    if not is_real and (PySequence_Check(number) or _offers_elements(number)):
        return False
    if PyIndex_Check(number) and not isinstance(number, float):
        _read_integer(PyNumber_Index(number), scalar)
    elif not hasattr(type(number), "__float__"):
        return False
    elif is_real and not is_builtin:
        exact_types.add(type(number))
        _read_exactly(number, scalar)
    else:
        _set(scalar, FLOAT64, FLOAT32)
        scalar.value.real = number
    if is_builtin:
        scalar.own_code = JAVA_CODES.get(type(number).__name__, scalar.own_code)
    return True


cdef int require_scalar(object number, Scalar* scalar, str what) except -1:
    """Read a number, or a tensor or array of rank 0."""
    cdef View view
    if isinstance(number, TensorBase):
        read_view(<TensorBase>number, &view)
        if view.rank == 0:
            load_scalar(view.data, view.code, scalar)
            return 0
    elif read_scalar(number, scalar):
        return 0
    elif _is_array_of_rank_0(number):
        refuse_tracked(number)
        if read_scalar(number.item(), scalar):
            return 0
    raise TypeError(parameter(what) + " must be a number or a tensor of rank 0, not " + type_of(number))


cdef void load_scalar(const char* element, int code, Scalar* scalar) noexcept nogil:
    _set(scalar, FLOAT64 if is_float(code) else code if code == BOOL or code == UINT64 else INT64, code)
    scalar.value.integer = 0
    convert(<char*>&scalar.value, INT64 if code == BOOL else scalar.code, element, code, 1)


cdef double as_double(const Scalar* scalar) noexcept nogil:
    if scalar.code == FLOAT64:
        return scalar.value.real
    return <double>scalar.value.natural if scalar.code == UINT64 else <double>scalar.value.integer


cdef void integer_limits(int code, int64_t* lowest, uint64_t* highest) noexcept nogil:
    highest[0] = ~<uint64_t>0 >> (64 - 8 * itemsize(code) + is_signed(code))
    lowest[0] = ~<int64_t>highest[0] if is_signed(code) else 0


cdef bint fits(const Scalar* scalar, int code) noexcept nogil:
    """Whether the number is within the range of the dtype. Rounding is no misfit."""
    cdef int64_t lowest
    cdef uint64_t highest
    cdef double real = as_double(scalar)
    if code == BOOL or code == FLOAT64:
        return True
    if is_float(code):
        return not isfinite(real) or fabs(real) < (65520.0 if code == FLOAT16 else 3.4028235677973366e38)
    integer_limits(code, &lowest, &highest)
    if scalar.code == FLOAT64:
        return not scalar.huge and real - <double>lowest > -1 and real < <double>highest + 1
    if scalar.code == UINT64 or scalar.value.integer >= 0:
        return scalar.value.natural <= highest
    return scalar.value.integer >= lowest


cdef int store_scalar(const Scalar* scalar, char* element, int code) except -1:
    if not fits(scalar, code):
        raise OverflowError(
            f"{python_number(<char*>&scalar.value, scalar.code)} does not fit {name_of(code)}"
        )
    convert(element, code, <char*>&scalar.value, scalar.code, 1)
    return 0


cdef object python_number(const char* element, int code):
    cdef Scalar scalar
    if code == FLOAT32:
        return (<const float*>element)[0]
    if code == INT64:
        return (<const int64_t*>element)[0]
    load_scalar(element, code, &scalar)
    if code == BOOL:
        return scalar.value.integer != 0
    if scalar.code == FLOAT64:
        return scalar.value.real
    if code == UINT64:
        return scalar.value.natural
    return scalar.value.integer
