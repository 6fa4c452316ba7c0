from cpython.object cimport PyTypeObject
from libc.stdint cimport int64_t

# Which Python numbers may go straight into elements of one dtype.
cdef struct Intake:
    int code
    bint takes_floats
    bint takes_ints
    int64_t lowest
    int64_t highest
    PyTypeObject* scalar_type  # one of NumPy's, or NULL
    int scalar_code


cdef void prepare_intake(Intake* intake, int code, bint inferred) noexcept
cdef void admit_scalars(Intake* intake, PyTypeObject* scalar_type, int code) noexcept
cdef Py_ssize_t store_numbers(
    const Intake* intake, char* target, object row, Py_ssize_t first, Py_ssize_t count
) noexcept
cdef bint takes_all(const Intake* intake, object row) noexcept
