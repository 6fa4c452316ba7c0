"""Columns of numbers that may have missing values, as Arrow, pandas and masked arrays hold them."""

from libc.stdint cimport uint8_t
from libc.string cimport memchr, memcpy

from ctensor._engine.copying cimport copy_like
from ctensor._engine.scalars cimport Scalar, require_scalar
from ctensor._kernels.copying.ranges cimport can_misfit
from ctensor._pack.casts cimport copy_checked, misfit_error
from ctensor._pack.padding cimport store_exactly
from ctensor._runtime.dtypes cimport common_code
from ctensor._runtime.elements cimport FLOAT32, FLOAT64, NO_CODE, is_float, itemsize, traits_of
from ctensor._runtime.layout cimport View
from ctensor._runtime.tensor cimport allocate, read_view

from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import function, parameter


cdef object missing_error(str place, object word, bint is_row):
    """`is_row` is for a missing row where none can be empty."""
    if is_row:
        return TypeError(f"{place} is " + word + ", not a row; " + function("batch") + " can leave it empty")
    return TypeError(f"{place} is " + word + "; pass " + parameter("null_value") + " to fill what is missing")


cdef object item_shape_error(str fault, tuple item_shape):
    return ShapeError(f"{fault}, but " + parameter("item_shape") + f" is {item_shape}")


cdef int code_of_number(object number) except -1:
    """The dtype of a tensor of nothing but this; the default for None."""
    cdef Scalar scalar
    if number is None:
        return FLOAT32
    require_scalar(number, &scalar, "null_value")
    return scalar.own_code


cdef int table_code(list codes) except -1:
    """The dtype in which columns keep their precision, as in NumPy. NO_CODE has no say."""
    cdef int code, common = NO_CODE, digits = 0
    for code in codes:
        if code != NO_CODE:
            common = code if common == NO_CODE else common_code(common, code)
            common = FLOAT64 if common == NO_CODE else common
            digits = max(digits, traits_of(code).digits)
    if is_float(common) and digits > traits_of(common).digits:
        return FLOAT32 if digits <= traits_of(FLOAT32).digits else FLOAT64
    return common


cdef int64_t first_true(TensorBase flags) except -2:
    """The position in a contiguous vector of zeros and ones, or -1."""
    cdef const char* found = <const char*>memchr(flags.data, 1, flags.sizes[0])
    return -1 if found == NULL else found - flags.data


cdef void _put_where(View* column, const uint8_t[::1] chosen, const int64_t* element) noexcept:
    cdef int64_t row, size = itemsize(column.code)
    for row in range(chosen.shape[0]):
        if chosen[row]:
            memcpy(column.data + row * column.strides[0] * size, element, size)


cdef TensorBase side_by_side(list columns, int64_t rows, int code, object null_value, object place):
    """A new vector with the columns' first values, then their second values, and so on.

    A column is a vector, or None if all of it is missing, with the contiguous bools that mark what is
    missing, or None if nothing is. `place` spells a position of the result.
    """
    cdef View whole, target, source
    cdef TensorBase values, missing
    cdef Scalar number
    cdef int64_t count = len(columns), column, misfit, null_element = 0, zero = 0
    whole.rank, whole.code, whole.sizes[0] = 1, code, rows * count
    cdef TensorBase result = allocate(&whole)
    target.rank, target.code, target.sizes[0], target.strides[0] = 1, code, rows, count
    for column in range(count if rows else 0):
        values, missing = columns[column]
        target.data = whole.data + column * itemsize(code)
        if missing is not None:
            if null_value is None:
                raise missing_error(place(first_true(missing) * count + column), "null", False)
            require_scalar(null_value, &number, "null_value")
            store_exactly(&number, <char*>&null_element, code, "null_value")
        if values is not None:
            read_view(values, &source)
            if missing is not None and can_misfit(code, source.code):  # anything may lie under a null
                values = copy_like(&source, source.code)
                read_view(values, &source)
                _put_where(&source, missing, &zero)
            misfit = copy_checked(&target, &source)
            if misfit >= 0:
                raise misfit_error(place(misfit * count + column), &source, misfit, code)
        if missing is not None:
            _put_where(&target, missing, &null_element)
    return result
