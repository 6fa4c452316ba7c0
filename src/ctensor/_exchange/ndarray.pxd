# NumPy's arrays, read in place. Inline only: there is no module to import.

from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport strcmp

from ctensor._runtime.elements cimport BFLOAT16, FLOAT16, NO_CODE, itemsize


cdef extern from *:
    """
    #include "ctensor.h"

    /* The start of NumPy's array and dtype, the same in NumPy 1 and 2. A buffer request costs more
       than copying a short row, and NumPy's headers would make it a build dependency. */
    typedef struct {
        PyObject_HEAD PyTypeObject *scalar_type; char kind, letter, byte_order, flags; int number;
    } ct_npy_dtype;
    typedef struct {
        PyObject_HEAD char *data; int rank; Py_ssize_t *sizes, *steps;
        void *base; ct_npy_dtype *dtype; int flags;
    } ct_npy_array;

    static const char ct_code_by_npy_number[] = {
        CT_BOOL, CT_INT8, CT_UINT8, CT_INT16, CT_UINT16, CT_INT32, CT_UINT32,
        sizeof(long) == 8 ? CT_INT64 : CT_INT32, sizeof(long) == 8 ? CT_UINT64 : CT_UINT32,
        CT_INT64, CT_UINT64, CT_FLOAT32, CT_FLOAT64,
    };
    """
    ctypedef struct ct_npy_dtype:
        PyTypeObject* scalar_type
        char byte_order
        int number

    ctypedef struct ct_npy_array:
        char* data
        int rank
        Py_ssize_t* sizes
        Py_ssize_t* steps
        ct_npy_dtype* dtype
        int flags

    const char* ct_code_by_npy_number
    const bint PY_LITTLE_ENDIAN

cdef enum:
    NPY_DOUBLE = 12
    NPY_HALF = 23
    NPY_USERDEF = 256
    NPY_WRITEABLE = 0x400

# Adjacent elements.
cdef struct Row:
    char* data
    int64_t length
    int code


cdef inline int code_of_ndarray(const ct_npy_array* array) noexcept:
    """NO_CODE if a tensor cannot hold its elements as they are."""
    cdef int number = array.dtype.number
    if array.dtype.byte_order == (c">" if PY_LITTLE_ENDIAN else c"<"):
        return NO_CODE
    if 0 <= number <= NPY_DOUBLE:
        return ct_code_by_npy_number[number]
    if number >= NPY_USERDEF and strcmp(array.dtype.scalar_type.tp_name, "ml_dtypes.bfloat16") == 0:
        return BFLOAT16
    return <int>FLOAT16 if number == NPY_HALF else <int>NO_CODE


cdef inline bint peek_ndarray_row(PyObject* ndarray, Row* row) noexcept:
    cdef const ct_npy_array* array = <ct_npy_array*>ndarray
    row.code = code_of_ndarray(array)
    if row.code == NO_CODE or array.rank != 1 or array.steps[0] != itemsize(row.code):
        return False
    row.data, row.length = array.data, array.sizes[0]
    return <uintptr_t>row.data & (itemsize(row.code) - 1) == 0
