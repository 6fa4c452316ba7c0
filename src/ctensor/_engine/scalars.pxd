from libc.stdint cimport int64_t, uint64_t

cdef union Value:
    int64_t integer
    uint64_t natural
    double real

# A number at full precision: `code` is BOOL, INT64, UINT64 or FLOAT64.
cdef struct Scalar:
    Value value
    int code
    int own_code  # the dtype of a tensor made from it
    bint huge  # an integer beyond 64 bits, held as a float


cdef bint read_scalar(object number, Scalar* scalar) except -1
cdef int require_scalar(object number, Scalar* scalar, str what) except -1
cdef void load_scalar(const char* element, int code, Scalar* scalar) noexcept nogil
cdef double as_double(const Scalar* scalar) noexcept nogil
cdef bint fits(const Scalar* scalar, int code) noexcept nogil
cdef int store_scalar(const Scalar* scalar, char* element, int code) except -1
cdef object python_number(const char* element, int code)
cdef void integer_limits(int code, int64_t* lowest, uint64_t* highest) noexcept nogil
