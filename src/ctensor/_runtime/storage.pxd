cimport cython
from libc.stdint cimport int64_t


cdef extern from "ctensor/_runtime/memory.h":
    ctypedef struct ct_block:
        void* start

cdef extern from "ctensor/_runtime/ownership.h":
    void disown "ct_disown"(object target)
    void disown_new "ct_disown_new"(object target)

ctypedef void (*Release)(void* context) noexcept
ctypedef bint (*Question)() noexcept


@cython.final
@cython.no_gc
cdef class Storage:
    cdef char* data
    cdef int64_t nbytes
    cdef bint readonly
    cdef bint is_borrowed
    cdef ct_block block  # memory of our own
    cdef object owner  # or an object that keeps it alive
    cdef Release release  # or a callback, run with the GIL when the storage dies
    cdef void* context


cdef Storage allocate_storage(int64_t nbytes, bint zeroed=*)
cdef Storage borrow_storage(char* data, int64_t nbytes, bint readonly, object owner)
cdef void tell_host_calls_by(Question is_host_call) noexcept
cdef char* allocate_unguarded(ct_block* block, int64_t nbytes) noexcept nogil
cdef void free_unguarded(ct_block* block, int64_t nbytes) noexcept nogil
cdef bint has_room(int64_t nbytes) noexcept
cdef int64_t live_bytes() noexcept nogil
