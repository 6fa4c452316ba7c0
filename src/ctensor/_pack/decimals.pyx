"""Arrow's decimals as the nearest doubles, or as integers with the fraction cut off."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from ctensor._engine.vectors cimport new_vector
from ctensor._runtime.dtypes cimport name_of
from ctensor._runtime.elements cimport FLOAT64, INT64, UINT64, is_integer
from ctensor._runtime.slices cimport span

cdef enum:
    MOST_DIGITS = 18  # of a power of ten that both an int64 and a double hold

cdef int64_t EXACT_IN_A_DOUBLE = <int64_t>1 << 53


cdef inline bint _read_short(const Decimals* column, int64_t position, int64_t* digits) noexcept:
    """False if the digits need more than 64 bits."""
    cdef const char* start = column.data + position * column.width
    cdef int32_t narrow
    cdef int64_t word, offset
    if column.width == sizeof(narrow):
        memcpy(&narrow, start, sizeof(narrow))
        digits[0] = narrow
        return True
    memcpy(digits, start, sizeof(word))
    for offset in range(8, column.width, 8):
        memcpy(&word, start + offset, sizeof(word))
        if word != digits[0] >> 63:
            return False
    return True


cdef object _read_long(const Decimals* column, int64_t position, bint as_integer):
    """In Python's integers, whose quotient is rounded only once."""
    digits = int.from_bytes((column.data + position * column.width)[:column.width], "little", signed=True)
    power = <object>10 ** <object>abs(column.scale)
    if column.scale < 0:
        digits, power = digits * power, 1
    if not as_integer:
        return digits / power
    return digits // power if digits >= 0 else -(-digits // power)


@cython.cdivision(True)
cdef TensorBase read_decimals(
    Decimals column, const int64_t[::1] positions, TensorBase missing, int code, object place
):
    """A vector of 64-bit elements, on the way to the dtype `code`. `place` spells one of its positions."""
    cdef int64_t i, digits, count = positions.shape[0], power = 1
    cdef bint as_integer = is_integer(code), has_short_scale = 0 <= column.scale <= MOST_DIGITS
    cdef int wide_code = FLOAT64 if not as_integer else UINT64 if code == UINT64 else INT64
    cdef TensorBase values = new_vector(count, wide_code)
    cdef int64_t[::1] integers = span(<int64_t*>values.data, count)
    cdef double[::1] reals = span(<double*>values.data, count)
    for _digit in range(column.scale if has_short_scale else 0):
        power *= 10
    for i in range(count):
        if missing is not None and missing.data[i]:
            integers[i] = 0
        elif not (has_short_scale and _read_short(&column, positions[i], &digits) and (
            digits >= 0 or code != UINT64 if as_integer else -EXACT_IN_A_DOUBLE < digits < EXACT_IN_A_DOUBLE
        )):
            number = _read_long(&column, positions[i], as_integer)
            try:
                if not as_integer:
                    reals[i] = number
                else:
                    integers[i] = <int64_t><uint64_t>number if code == UINT64 else <int64_t>number
            except OverflowError:
                raise OverflowError(f"{place(i)} is {number}, which does not fit {name_of(code)}") from None
        elif as_integer:
            integers[i] = digits // power
        else:
            reals[i] = <double>digits / <double>power
    return values
