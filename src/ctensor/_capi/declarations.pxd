# ctensor.h and the C files of this folder. Declarations only: there is no module to import.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from ctensor._runtime.storage cimport ct_block


cdef extern from "ctensor.h":
    const char* CT_CAPSULE_NAME

    ctypedef uint64_t ct_handle
    ctypedef int32_t ct_status
    ctypedef int32_t ct_dtype
    ctypedef int32_t ct_side
    ctypedef const void* ct_function
    ctypedef struct ct_table

    enum:
        CT_OK, CT_RAGGED_ERROR, CT_SHAPE_ERROR, CT_TYPE_ERROR, CT_VALUE_ERROR, CT_INDEX_ERROR
        CT_MEMORY_ERROR, CT_CLOSED_ERROR, CT_OVERFLOW_ERROR, CT_ZERO_DIVISION_ERROR, CT_IO_ERROR
        CT_RUNTIME_ERROR

    enum:
        CT_VALUE_NONE, CT_VALUE_BOOL, CT_VALUE_INT, CT_VALUE_UINT, CT_VALUE_FLOAT, CT_VALUE_DTYPE
        CT_VALUE_HANDLE, CT_VALUE_TEXT, CT_VALUE_INTS, CT_VALUE_LIST, CT_VALUE_SLICE, CT_VALUE_ELLIPSIS
        CT_VALUE_MAP, CT_VALUE_POSITIONS

    enum:
        CT_JAVA, CT_CSHARP
        CT_SIDE_DEFAULT, CT_SIDE_RIGHT, CT_SIDE_LEFT

    ctypedef struct ct_value:
        int32_t kind
        int32_t count
        int64_t integer
        double real
        ct_handle handle
        const void* items

    ctypedef struct ct_info:
        void* data
        ct_dtype dtype
        int32_t ndim
        int32_t readonly
        int32_t contiguous
        int64_t* shape
        int64_t* strides

    enum: CT_END_TO_END, CT_PADDED_RIGHT, CT_PADDED_LEFT

    ctypedef struct ct_rows:
        int32_t layout
        int64_t count
        const int64_t* bounds
        ct_info values

    ctypedef struct ct_padding:
        ct_value dtype, pad_value, dim, length, max_length, multiple_of
        ct_side side, truncate
        ct_handle out, from_python

    ctypedef struct ct_outline:
        int32_t ndim
        ct_dtype dtype
        uint32_t uneven_axes
        int64_t longest_row, total_length
        const void* rows_from
        const void* rows_to
        int64_t* extents

    ctypedef struct ct_draft:
        ct_handle handle, rows
        void* data
        ct_dtype dtype
        int32_t ndim
        uint32_t pads_left, cuts_left
        int64_t pad_element
        int64_t* shape
        int64_t** lengths


cdef extern from "ctensor/_capi/bare.h":
    ctypedef struct ct_bare_memory:
        ct_block block
        char* data
        int64_t size

    ctypedef struct ct_bare:
        ct_bare_memory values, lengths
        int32_t* shape
        int dtype, ndim
        bint pads_left, is_ragged


cdef extern from "ctensor/_capi/slots.h":
    ctypedef struct ct_content:
        ct_bare bare

    ct_handle ct_slots_open(object target) except 0
    PyObject* ct_slots_find(ct_handle handle) except? NULL
    bint ct_slots_clothe(ct_content* content, object target)
    bint ct_slots_close(ct_handle handle)
    void ct_slots_sweep()


cdef extern from "ctensor/_capi/gate.h":
    void ct_shut_gate(int patience) nogil
    bint ct_gate_is_shut()
    bint ct_is_inside_gate() noexcept
    ct_status ct_fail(ct_status status, const char* message) nogil
    void ct_reword(int32_t language, const char* message)
    void ct_clean_up_at_death()
    void* ct_scratch(size_t size) except NULL
    void ct_scratch_clear()


cdef extern from "ctensor/_capi/core.h":
    const char* CT_CLOSED_MESSAGE
    const char* CT_NO_TENSOR_MESSAGE

    ctypedef void (*ct_release_memory)(void* context) noexcept nogil

    ctypedef struct ct_core:
        ct_status (*lookup)(const char*, const char*, ct_function*) noexcept
        ct_status (*call)(ct_function, const ct_value*, int32_t, ct_value*) noexcept
        ct_status (*empty)(ct_dtype, int32_t, const int64_t*, ct_handle*, void**) noexcept
        ct_status (*wrap)(
            void*, ct_dtype, int32_t, const int64_t*, int32_t, ct_release_memory, void*, ct_handle*
        ) noexcept
        void (*prepare_exit)() noexcept
        ct_status (*open_batch)(const ct_outline*, const ct_padding*, ct_draft*) noexcept
        ct_status (*finish_batch)(ct_draft*, int32_t) noexcept
        ct_status (*pad)(ct_handle, const ct_padding*, ct_handle*) noexcept
        ct_status (*values)(ct_handle, ct_handle*) noexcept
        ct_status (*mask)(ct_handle, int32_t, ct_dtype, ct_handle*) noexcept
        ct_status (*open_ragged)(const ct_outline*, ct_dtype, ct_draft*) noexcept
        ct_status (*index)(ct_handle, const ct_value*, int32_t, ct_handle*) noexcept
        ct_status (*assign)(ct_handle, const ct_value*, int32_t, const ct_value*) noexcept
        int (*clothe)(ct_content*) except -1
        ct_status (*describe)(PyObject*, ct_info*) noexcept nogil
        bint (*describe_rows)(PyObject*, ct_rows*) noexcept nogil
        void (*convert)(char*, int, const char*, int, int64_t) noexcept nogil
        int64_t (*convert_checked)(char*, int, const char*, int, int64_t) noexcept nogil
        PyObject* (*values_in)(PyObject*) noexcept nogil
        char* (*allocate)(ct_block*, int64_t) noexcept nogil
        void (*free)(ct_block*, int64_t) noexcept nogil
        int64_t (*storage_bytes)(PyObject*) noexcept nogil
        int (*promote)(int, int) noexcept nogil
        int64_t (*live_bytes)() noexcept nogil

    ct_core ct_the_core
    const ct_table* ct_make_table(const char* package_version, object does_nothing) except NULL
